import { readFileSync } from 'node:fs';
import { OpError, type Tensor } from '@visionops/core';
import { expect } from 'vitest';

export function fixture(name: string): Buffer {
  return readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
}

export async function contents(tensor: Tensor): Promise<[string, readonly number[], (number | bigint)[]]> {
  return [tensor.dtype, tensor.shape, [...(await tensor.read())]];
}

/** The code and message of the OpError that `call` throws. */
export function refusal(call: () => unknown): string {
  try {
    call();
  } catch (error) {
    if (error instanceof OpError) return `${error.code} ${error.message}`;
    throw error;
  }
  return 'accepted';
}

/** The code and message of the OpError that `promise` rejects with. */
export function rejection(promise: Promise<unknown>): Promise<string> {
  return promise.then(
    () => 'accepted',
    (error) =>
      refusal(() => {
        throw error;
      }),
  );
}

/** Holds `got` to `tolerance` of the largest expected magnitude. */
export async function expectClose(got: Tensor, expected: Tensor, tolerance: number): Promise<void> {
  expect(got.shape).toEqual(expected.shape);
  const [a, b] = (await Promise.all([got.read(), expected.read()])) as Float64Array[];
  const error = Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i])));
  expect(error / Math.max(...Array.from(b, Math.abs))).toBeLessThanOrEqual(tolerance);
}

/** A safetensors file with any header at all, and `data` after it: bytes, or so many zeros. */
export function safetensors(header: object | string | Buffer, data: number | ArrayBufferView = 0): Buffer {
  const json = Buffer.from(
    typeof header === 'string' || Buffer.isBuffer(header) ? header : JSON.stringify(header),
  );
  const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
  return Buffer.concat([
    length,
    json,
    typeof data === 'number' ? Buffer.alloc(data) : new Uint8Array(data.buffer),
  ]);
}

/** A version 2.0 .npy file with any header at all. */
export function npy(header: string, data: number | ArrayBufferView = 0): Buffer {
  const length = Buffer.from(Uint32Array.of(header.length).buffer);
  const body = typeof data === 'number' ? Buffer.alloc(data) : new Uint8Array(data.buffer);
  return Buffer.concat([
    Buffer.from('\x93NUMPY\x02\x00', 'latin1'),
    length,
    Buffer.from(header, 'latin1'),
    body,
  ]);
}
