/** WebGPU moves memory in words of 4 bytes, and a tensor may have any length. */
import { expect } from 'vitest';
import { test } from './support.js';

test.for([
  ['uint8', Uint8Array, 251],
  ['bool', Uint8Array, 2],
  ['int8', Int8Array, 127],
  ['float16', Uint16Array, 0x7c00],
] as const)(
  '%s of any length is written, read, copied and cleared',
  async ([dtype, Values, period], { device }) => {
    for (const length of [0, 1, 2, 3, 4, 5, 7, 255, 257]) {
      // A view at an odd offset, between values that must not come along.
      const [first, second] = [1, 2].map((start) =>
        Values.from({ length: length + 2 }, (_, i) => (start + 7 * i) % period).subarray(1, -1),
      );
      const tensor = device.tensor(first, [length], dtype);
      const copy = await tensor.to(device);
      tensor.write(second);
      expect([await copy.read(), await tensor.read()]).toEqual([first, second]);
      // The zeros get the buffer that this frees.
      tensor.dispose();
      expect(await device.zeros([length], dtype).read()).toEqual(new Values(length));
    }
  },
);
