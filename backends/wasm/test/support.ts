import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createDevice, type Device } from '@visionops/core';
import { beforeEach, onTestFinished } from 'vitest';
import { wasm } from '../dist/index.js';

export const HERE = fileURLToPath(new URL('.', import.meta.url));
export const DIST = fileURLToPath(new URL('../dist/', import.meta.url));
export const MiB = 2 ** 20;

/** Why the backend cannot run here, if so. */
export const unavailable = await createDevice(wasm({ threads: 1 })).then(
  (device) => device.close().then(() => undefined),
  (error) => {
    if (process.env.CI === 'true' || error.code !== 'BACKEND_UNAVAILABLE') throw error;
    return error.message as string;
  },
);

export function skipWithoutBinaries() {
  beforeEach(({ skip }) => skip(unavailable !== undefined, unavailable));
}

/** A device that closes with the test. */
export async function open(threads = 2) {
  const device = await createDevice(wasm({ threads }));
  onTestFinished(() => device.close());
  return device;
}

export function waves(device: Device, ...shape: number[]) {
  const length = shape.reduce((a, b) => a * b);
  return device.tensor(
    Float32Array.from({ length }, (_, i) => Math.sin(i) / 8),
    shape,
  );
}

export const PRELUDE = `
  import { conv2d } from '@visionops/conv2d';
  import { createDevice } from '@visionops/core';
  import { wasm } from '@visionops/wasm';`;

/** The JSON that a script prints in a process of its own, which must end by itself. */
export async function outputOf(script: string, flags: string[] = []) {
  const args = [...flags, '--input-type=module', '-e', PRELUDE + script];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: HERE, timeout: 100_000 });
  return JSON.parse(stdout);
}
