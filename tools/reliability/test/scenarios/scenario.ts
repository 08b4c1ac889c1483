import assert from 'node:assert/strict';
import type { Device, Tensor } from '@visionops/core';

/** By title. Each gets a new device, and a way to open more; all are closed afterwards. */
export type Scenarios = Record<string, (device: Device, open: () => Promise<Device>) => Promise<void>>;

export const MiB = 2 ** 20;

export async function holds(tensor: Tensor, expected: number[]) {
  assert.deepEqual([...(await tensor.read())], expected);
}
