import { type Device, OpError } from '@visionops/core';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { applies, type Check, type Sampling } from './checks/index.js';
import { cacheReferenceOnDisk } from './disk-cache.js';
import { SUITES, type SuiteName } from './suites.js';

/** A backend to run the suite on. */
export interface Target {
  readonly name: string;
  open(): Promise<Device>;
  /** Default `'operators'`. */
  readonly suite?: SuiteName;
  /** Scales the number of generated cases. Default 1. */
  readonly runs?: number;
  /** Chooses the generated cases, unless CONFORMANCE_SEED is set. Default 1. */
  readonly seed?: number;
  /** The machine may lack this backend, even under CI. */
  readonly optional?: boolean;
  /** It computes as WebGPU does: no float64, no int64 convolutions, and no subnormals in arithmetic. */
  readonly only32Bits?: boolean;
  /** It refuses float64. */
  readonly noFloat64?: boolean;
  /** For a backend that compiles each variant slowly: the one to run, unless CONFORMANCE_RUNS is set. */
  readonly variant?: Sampling['variant'];
  /** The checks to run, by `section: title`. Default: all. */
  readonly only?: RegExp;
  /** Devices that must give the same bits. Without this, even an empty list, repeatability is not checked. */
  readonly sameBitsAs?: readonly (() => Promise<Device>)[];
}

function numberFrom(variable: string, fallback: number): number {
  const value = Number(process.env[variable] || fallback);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new Error(`${variable} must be a positive number, got '${process.env[variable]}'`);
}

/** Declares the whole suite as vitest tests. A backend that is unavailable is skipped, or fails under CI. */
export function describeConformance({
  name,
  open,
  suite = 'operators',
  runs = 1,
  seed = 1,
  optional,
  only32Bits = false,
  noFloat64 = false,
  variant,
  only = /./,
  sameBitsAs,
}: Target): void {
  const sampling: Sampling = {
    runs: runs * numberFrom('CONFORMANCE_RUNS', 1),
    seed: numberFrom('CONFORMANCE_SEED', seed),
    only32Bits,
    noFloat64,
    variant: process.env.CONFORMANCE_RUNS ? undefined : variant,
  };
  const devices: Device[] = [];
  let unavailable: string | undefined;

  const declare = (section: string, checks: readonly Check[]): void => {
    describe(section, () => {
      for (const { title, run } of checks) {
        test(title, ({ skip }) => (unavailable ? skip(unavailable) : run(devices[0], sampling)));
      }
    });
  };

  describe(name, () => {
    beforeAll(async () => {
      cacheReferenceOnDisk();
      try {
        for (const start of [open, ...(sameBitsAs ?? [])]) devices.push(await start());
      } catch (error) {
        const mayBeAbsent = optional || process.env.CI !== 'true';
        if (!(mayBeAbsent && error instanceof OpError && error.code === 'BACKEND_UNAVAILABLE')) throw error;
        unavailable = error.message;
        console.warn(`Skipping ${name}: ${unavailable}`);
      }
    });
    afterAll(() => Promise.all(devices.map((device) => device.close())));

    for (const [section, checks] of Object.entries(SUITES[suite].sections)) {
      const chosen = checks.filter(
        (check) => only.test(`${section}: ${check.title}`) && applies(check, sampling),
      );
      if (chosen.length > 0) declare(section, chosen);
    }
    if (sameBitsAs)
      declare(
        'same bits',
        SUITES[suite].sameBits(() => devices.slice(1)),
      );
  });
}
