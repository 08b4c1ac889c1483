import { createDevice, type Device, type ErrorCode, type Tensor } from '@visionops/core';
import { afterEach, beforeEach, expect } from 'vitest';

/** A new reference device for each test. */
export let device: Device;
let made: Tensor[];

beforeEach(async () => {
  device = await createDevice();
  made = [];
});

// Every test is also a leak test: nothing may be left but what it passed to `own`.
afterEach(() => {
  for (const tensor of made) tensor.dispose();
  expect(device.memory()).toMatchObject({ tensors: 0, liveBytes: 0 });
});

export function own<T extends Tensor>(tensor: T): T {
  made.push(tensor);
  return tensor;
}

/** One row of one channel. As a weight, a single number multiplies. */
export function row(...values: number[]) {
  return own(device.tensor(values, [1, 1, 1, values.length]));
}

/** Reads and disposes each tensor. */
export async function take(tensors: Record<string, Tensor<'float32'>>) {
  const values: [string, number[]][] = [];
  for (const [name, tensor] of Object.entries(tensors)) values.push([name, [...(await own(tensor).read())]]);
  return Object.fromEntries(values);
}

export function expectRefusal(body: () => unknown, code: ErrorCode, words: string): void {
  expect(body).toThrow(expect.objectContaining({ code, message: expect.stringContaining(words) }));
}

/** From now on, lists the results that each call of these operators is asked for, with a + if it adds. */
export function spyOn(...ids: string[]): string[] {
  const calls: string[] = [];
  for (const op of ids) {
    device.register({
      op,
      backend: 'reference',
      plan(_, { outputs }) {
        const names = Object.entries(outputs).map(([name, { accumulate }]) =>
          accumulate ? `+${name}` : name,
        );
        return () => void calls.push(`${op} ${names.join(' ')}`);
      },
    });
  }
  return calls;
}
