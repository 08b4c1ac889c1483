/** What a careless caller does, on any backend. */
import assert from 'node:assert/strict';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import type { Device, Tensor } from '@visionops/core';
import { holds, type Scenarios } from './scenario.js';

const ROW = [1, 1, 1, 4];
const times = (x: Tensor, factor: number) => conv2d(x, x.device.tensor([factor], [1, 1, 1, 1]));
const row = (device: Device) => device.tensor([1, 2, 3, 4], ROW);
const detach = ({ buffer }: Float32Array) => structuredClone(buffer, { transfer: [buffer] });
const resizable = (bytes: number) => new ArrayBuffer(bytes, { maxByteLength: 64 });

const BUFFERS = {
  plain: (bytes: number) => new ArrayBuffer(bytes),
  resizable,
  shared: (bytes: number) => new SharedArrayBuffer(bytes),
  'growable and shared': (bytes: number) => new SharedArrayBuffer(bytes, { maxByteLength: 64 }),
};

export const misuse: Scenarios = {
  async 'views into plain, resizable and shared buffers are used within their bounds'(device) {
    for (const [kind, make] of Object.entries(BUFFERS)) {
      for (const length of [3, 4]) {
        // An odd byte offset, and a length that is or is not whole words.
        const bytes = new Int8Array(make(16)).map((_, i) => i);
        const buffer = make(16);
        new Int8Array(buffer).set(bytes);
        await device
          .tensor(new Int8Array(buffer, 1, length), [length])
          .read(new Int8Array(buffer, 9, length));
        assert.deepEqual([...new Int8Array(buffer)], [...bytes.copyWithin(9, 1, 1 + length)], kind);
      }
      const floats = new Float32Array(make(24));
      floats.set([9, 1, 2, 3, 4, 9]);
      const x = device.zeros(ROW);
      x.write(floats.subarray(1, 5));
      await times(x, 2).read(floats.subarray(1, 5));
      assert.deepEqual([...floats], [9, 2, 4, 6, 8, 9], kind);
    }
  },

  async 'an array that is detached, or outside its shrunken buffer, is refused by name'(device) {
    const [detached, outside] = [new Float32Array(4), new Float32Array(resizable(16), 0, 4)];
    detach(detached);
    outside.buffer.resize(8);
    const x = row(device);
    const refusal = { code: 'INVALID_ARGUMENT', message: /detached or has shrunk/ };
    for (const array of [detached, outside]) {
      assert.throws(() => device.tensor(array, [4]), refusal);
      assert.throws(() => x.write(array), refusal);
      assert.throws(() => x.read(array), refusal);
    }
    await holds(x, [1, 2, 3, 4]);
  },

  async 'changing, shrinking or transferring an array after handing it over changes nothing'(device) {
    for (const spoil of [(a) => a.fill(0), (a) => a.buffer.resize(0), detach]) {
      const [made, written] = [0, 1].map(() => new Float32Array(resizable(16)).fill(3));
      const [x, residual] = [device.tensor(made, ROW), device.zeros(ROW)];
      residual.write(written);
      spoil(made);
      spoil(written);
      await holds(conv2d(x, device.tensor([2], [1, 1, 1, 1]), { residual }), [9, 9, 9, 9]);
    }
  },

  async 'changing the options after a call changes neither it nor the next'(device) {
    const [x, weight] = [row(device), device.tensor([1], [1, 1, 1, 1])];
    const options = { stride: [1, 2], activation: { clamp: [0, 2] } };
    const first = conv2d(x, weight, options);
    [options.stride[1], options.activation.clamp[1]] = [3, 9];
    const second = conv2d(x, weight, options);
    await holds(first, [1, 2]);
    await holds(second, [1, 4]);
  },

  async 'transferring or resizing the target of a pending read rejects that read alone'(device) {
    const y = times(row(device), 2);
    for (const spoil of [detach, (a) => a.buffer.resize(8), (a) => a.buffer.resize(32)]) {
      const into = new Float32Array(resizable(16));
      const [before, invalid, after] = [y.read(), y.read(into), y.read()];
      spoil(into);
      await assert.rejects(invalid, { code: 'INVALID_ARGUMENT', message: /detached or resized/ });
      assert.deepEqual([...(await before), ...(await after)], [2, 4, 6, 8, 2, 4, 6, 8]);
    }
    await device.idle();
  },

  async 'a read never writes to the new owner of a transferred buffer'(device) {
    const into = new Float32Array(4);
    const reading = row(device).read(into);
    const taken = new Float32Array(detach(into)).fill(7);
    await assert.rejects(reading, { code: 'INVALID_ARGUMENT' });
    await device.idle();
    assert.deepEqual([...taken], [7, 7, 7, 7]);
  },

  async 'a getter that disposes the tensor being written cannot reach its successor'(device) {
    const x = device.zeros([1]);
    let successor: Tensor | undefined;
    const get = () => {
      x.dispose();
      successor ??= device.tensor([5], [1]);
      return 1;
    };
    assert.throws(() => x.write(Object.defineProperty([0], 0, { get })), { code: 'DISPOSED' });
    await holds(successor, [5]);
  },

  async 'tensors that are disposed with their work queued still give its results'(device) {
    const reads = Array.from({ length: 50 }, (_, i) => device.scope(() => [times(row(device), i).read()]));
    assert.equal(device.memory().tensors, 0);
    for (const [i, [reading]] of reads.entries())
      assert.deepEqual([...(await reading)], [i, 2 * i, 3 * i, 4 * i]);
  },

  async 'close() answers the reads, copies and fences before it, and refuses all after it'(device, open) {
    const other = await open();
    const x = row(device);
    const reads = Array.from({ length: 50 }, (_, i) => times(x, i).read());
    const [moving, idle, closing] = [x.to(other), device.idle(), device.close()];
    for (const use of [() => times(x, 1), () => x.read(), () => device.idle()])
      assert.throws(use, { code: 'DISPOSED' });
    x.dispose();
    await Promise.all([closing, idle]);
    for (const [i, reading] of reads.entries()) assert.equal((await reading)[3], 4 * i);
    await holds(await moving, [1, 2, 3, 4]);
  },

  async 'closing the target of a pending move rejects the move'(device, open) {
    const [x, other] = [row(device), await open()];
    const refused = assert.rejects(x.to(other), { code: 'DISPOSED' });
    await other.close();
    await refused;
    await holds(x, [1, 2, 3, 4]);
  },

  async 'a throw in a scope frees its tensors, and the work that it queued still runs'(device) {
    const [x, total] = [row(device), device.zeros(ROW)];
    const body = () => {
      conv2dBackward({ dy: x, x, weight: device.tensor([2], [1, 1, 1, 1]) }, { x: { add: total } });
      device.scope(() => [times(x, 3), assert.fail('mine')]);
    };
    assert.throws(() => device.scope(body), { message: 'mine' });
    assert.equal(device.memory().tensors, 2);
    await holds(total, [2, 4, 6, 8]);
  },

  async 'an async function in a scope is refused, and leaves no tensor'(device) {
    const body = async () => {
      await row(device).read();
      row(device);
    };
    assert.throws(() => device.scope(body), { code: 'INVALID_ARGUMENT' });
    assert.throws(() => device.scope(() => row(device).read()), { code: 'INVALID_ARGUMENT' });
    await device.idle();
    await new Promise(setImmediate);
    assert.equal(device.memory().tensors, 0);
  },

  async 'closing the device inside a scope is safe'(device) {
    const [reading, closing] = device.scope(() => [times(row(device), 2).read(), device.close()]);
    await closing;
    assert.deepEqual([...(await reading)], [2, 4, 6, 8]);
  },

  async "another device's tensor is refused in every place, even on the same backend"(device, open) {
    const [one, foreign] = [device, await open()].map((owner) => owner.tensor([3], [1, 1, 1, 1]));
    for (const mix of [
      () => conv2d(one, foreign),
      () => conv2d(foreign, one),
      () => conv2d(one, one, { residual: foreign }),
      () => conv2dBackward({ dy: one, x: one, weight: one }, { weight: 'new', x: { write: foreign } }),
    ]) {
      assert.throws(mix, { code: 'DEVICE_MISMATCH' });
    }
    assert.equal(device.memory().tensors, 1);
    await holds(conv2d(one, await foreign.to(device)), [9]);
  },
};
