/** Loading a compiled addon, and its types. See native/binding.cc. */
import { fileURLToPath } from 'node:url';
import { type ErrorCode, OpError } from '@visionops/core';
import { distFolder, type Installation, remedyFor, requireBinary, requireFrom } from './binary.js';
import type { Encoded } from './encoding.js';
import { platformName, thisPlatform } from './platform.js';
import version from './version.cjs';

/** A buffer's number on its device. */
export type Handle = number;

declare const PLAN: unique symbol;
export type NativePlan = { readonly [PLAN]: true };

declare const SEQUENCE: unique symbol;
export type NativeSequence = { readonly [SEQUENCE]: true };

export interface NativeDevice {
  facts(): Record<string, string | number>;
  memory(): { cachedBytes: number; peakBytes: number };
  alloc(bytes: number): Handle;
  free(buffer: Handle): void;
  write(buffer: Handle, data: Uint8Array): void;
  copy(from: Handle, to: Handle): void;
  clear(buffer: Handle): void;
  /** The ids in the backend's table. */
  kernels(): string[];
  /** A string is the reason why the kernel declines the call. */
  plan(description: Encoded): NativePlan | string;
  run(plan: NativePlan, buffers: Uint32Array): void;
  /** `slots` has each plan's buffers in turn, and `places` each temporary's offset and bytes. */
  sequence(
    plans: NativePlan[],
    slots: Uint32Array,
    given: number,
    places: Float64Array,
    arenaBytes: number,
  ): NativeSequence;
  /** Gives a ticket for `cancel`. */
  replay(sequence: NativeSequence, buffers: Uint32Array): number;
  cancel(ticket: number): void;
  /** Each `read`, `fence` and `time` leads to one call of `onOutcome`, in order, which must answer with `take`. */
  read(buffer: Handle): void;
  fence(): void;
  /** A replay whose outcome is each step's milliseconds, as doubles. */
  time(sequence: NativeSequence, buffers: Uint32Array): void;
  /** Copies out a read's values, or throws the outcome's fault. */
  take(into?: Uint8Array): void;
  /** Drops the work that has not started. */
  close(): void;
}

export interface Addon {
  /** Of the @visionops/addon that it was built with. */
  readonly version: string;
  NativeDevice: new (settings: Encoded, onOutcome: () => void) => NativeDevice;
}

function load(remedy: string, requireAddon: () => unknown): Addon {
  try {
    const addon = requireAddon() as Addon;
    const expected = `visionops ${version}`;
    if (addon.version === expected) return addon;
    throw new Error(`the binary is from ${addon.version ?? 'something else'}, and this is ${expected}`);
  } catch (cause) {
    const reason = (cause as Error).message.split('\n')[0];
    const platform = platformName(thisPlatform());
    throw new OpError('BACKEND_UNAVAILABLE', `its addon did not load on ${platform} (${reason}). ${remedy}`, {
      cause,
    });
  }
}

export function loadAddon(file: URL, remedy: string): Addon {
  return load(remedy, () => requireFrom(file)(fileURLToPath(file)));
}

/** The addon of a backend's package, also from within a bundle. */
export function loadInstalledAddon(installation: Installation): Addon {
  const { id } = installation;
  const dist = distFolder(installation);
  if (dist) return load(remedyFor(dist, installation), () => requireBinary(dist, id));
  const remedy = `Install @visionops/${id} in a node_modules beside the bundle or above it`;
  throw new OpError('BACKEND_UNAVAILABLE', `a bundle cannot hold its addon, and none was found. ${remedy}`);
}

/** Runs a call into the addon, whose errors are plain ones with a code. */
export function withOpErrors<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { code = 'DEVICE_LOST', message } = error as Error & { code?: ErrorCode };
    throw new OpError(code, message);
  }
}
