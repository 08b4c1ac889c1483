/** Offsets, sparse values, whole numbers and outliers, which uniform noise would never show a backend. */
import type { Device } from '@visionops/core';
import { expectAccurate } from '../accuracy.js';
import {
  callFor,
  LAYERS,
  type Layer,
  ordinary,
  type Pattern,
  type Patterns,
  type Result,
  type Storage,
} from '../cases/image-data.js';
import { ensure, expectClose, expectEach } from '../compare.js';
import { type Call, execute, onReference } from '../execute.js';
import { generate, type HostTensor, valuesOf } from '../host.js';
import { Random } from '../random.js';
import { type Check, hasDType } from './check.js';

/** One result of one layer. `call` makes its call from ordinary values, but for those that `changes` gives. */
interface Trial {
  readonly device: Device;
  readonly layer: Layer;
  readonly result: Result;
  readonly storage: Storage;
  call(changes: (random: Random) => Partial<Patterns>): Call;
}

const only = async (results: Promise<Record<string, HostTensor>>): Promise<HostTensor> =>
  Object.values(await results)[0];

async function expectExact({ device, result }: Trial, call: Call): Promise<void> {
  const [actual, expected] = [await only(execute(device, call)), await only(onReference(call))];
  expectEach(result, actual, expected, (got, wanted) => got === wanted);
}

async function expectZerosKept({ device, result }: Trial, call: Call): Promise<void> {
  const [actual, expected] = [await only(execute(device, call)), await only(onReference(call))];
  ensure(valuesOf(expected).includes(0), `${result} has no zero to keep`);
  expectClose(call.name, result, actual, expected);
  expectEach(`the zeros of ${result}`, actual, expected, (got, wanted) => wanted !== 0 || got === 0);
}

const nearOutlier = (row: number, column: number, reach: number): boolean => row < reach && column < reach;

/**
 * Puts `outlier` into the first channel of a pixel of x, or of dy for dx. The results that it does not change are held to
 * their own scale.
 */
async function expectContained(
  trial: Trial,
  outlier: number,
  at: number,
  others: (random: Random) => Partial<Patterns> = () => ({}),
): Promise<void> {
  const { device, result } = trial;
  const callWith = (value: number): Call =>
    trial.call((random) => {
      const pattern: Pattern = (row, column, first) =>
        first && row === at && column === at ? value : random.between(-1, 1);
      return { ...others(random), [result === 'dx' ? 'dy' : 'x']: pattern };
    });
  const call = callWith(outlier);
  const [actual, expected] = [await only(execute(device, call)), await only(onReference(call))];
  expectClose(call.name, `${result} with ${outlier}`, actual, expected);
  const [got, wanted, clean] = [actual, expected, await only(onReference(callWith(0)))].map(valuesOf);
  const untouched = (values: Float64Array): HostTensor =>
    generate(expected, (i) => (wanted[i] === clean[i] ? values[i] : 0));
  expectClose(call.name, `${result} away from ${outlier}`, untouched(got), untouched(wanted));
}

/**
 * Some of dweight's taps never meet the corner of x. In a transposed layer they meet it with dy's padding, and what a
 * NaN makes of padding is unspecified.
 */
const isCornerOutOfReach = ({ layer, result }: Trial): boolean =>
  result === 'dweight' && layer.name === 'conv2d';

const noData = ({ storage }: Trial): number => (storage.dtype === 'float16' ? -60000 : -3.4e38);
/** Every float type holds these, and float32 every sum of their products. */
const wholeNumbers =
  (random: Random, middle: number): Pattern =>
  () =>
    middle + random.below(9) - 4;
const sparse =
  (random: Random, value: () => number): Pattern =>
  (row, column) =>
    row % 7 === 2 && column % 9 === 5 && random.below(2) ? value() : 0;

const ALL: readonly Result[] = ['y', 'dx', 'dweight'];

const KINDS: Readonly<Record<string, readonly [readonly Result[], (trial: Trial) => Promise<void>]>> = {
  'a large offset': [
    ALL,
    async ({ device, call }) => {
      const shifted = call((random) => ({
        x: () => random.between(250, 255),
        dy: () => random.between(-0.01, 0.01),
      }));
      await expectAccurate(shifted, await execute(device, shifted));
    },
  ],
  'an edge filter on a flat image': [
    ['y', 'dx'],
    (trial) => {
      const weight: Pattern = (row, column) => ([1, 2, 1][row] ?? 0) * ([-0.125, 0, 0.125][column] ?? 0);
      return expectExact(
        trial,
        trial.call(() => ({ x: () => 255, dy: () => 255, weight })),
      );
    },
  ],
  'whole numbers': [
    ALL,
    (trial) =>
      expectExact(
        trial,
        trial.call((random) => ({
          x: wholeNumbers(random, 1000),
          dy: wholeNumbers(random, 0),
          weight: wholeNumbers(random, 0),
        })),
      ),
  ],
  'a mask under a box': [
    ['y', 'dx'],
    (trial) =>
      expectExact(
        trial,
        trial.call((random) => ({
          x: sparse(random, () => 1),
          dy: sparse(random, () => 1),
          weight: () => 1,
        })),
      ),
  ],
  'sparse values': [
    ['y', 'dx'],
    (trial) =>
      expectZerosKept(
        trial,
        trial.call((random) => {
          const pattern = sparse(random, () => random.between(1, 100));
          return { x: pattern, dy: pattern };
        }),
      ),
  ],
  'a NaN': [ALL, (trial) => expectContained(trial, Number.NaN, isCornerOutOfReach(trial) ? 0 : 5)],
  'an infinity': [ALL, (trial) => expectContained(trial, Number.POSITIVE_INFINITY, 6)],
  'a no-data value': [
    ALL,
    (trial) => expectContained(trial, noData(trial), trial.result === 'dweight' ? 0 : 7),
  ],
  'an outlier that overflows nothing': [
    ALL,
    (trial) => expectContained(trial, trial.storage.dtype === 'float16' ? 3e4 : 1e12, 4),
  ],
  'a no-data value that dy masks out': [
    ['dweight'],
    (trial) =>
      expectContained(trial, noData(trial), 1, (random) => ({
        dy: (row, column) => (nearOutlier(row, column, 5) ? 0 : random.between(-1, 1)),
      })),
  ],
};

/** The first layer gets the first of these. The others take turns, so that each kind of values meets all. */
const STORAGES: readonly Storage[] = [
  { dtype: 'float32', layout: 'NCHW' },
  { dtype: 'float32', layout: 'NHWC' },
  { dtype: 'float16', layout: 'NHWC' },
  { dtype: 'float64', layout: 'NCHW' },
];

function trialOf(device: Device, layer: Layer, result: Result, storage: Storage, seed: number): Trial {
  const call: Trial['call'] = (changes) => {
    const random = new Random(seed);
    return callFor(layer, result, storage, { ...ordinary(random), ...changes(random) });
  };
  return { device, layer, result, storage, call };
}

export const IMAGE_DATA_CHECKS: readonly Check[] = Object.entries(KINDS).map(
  ([title, [results, test]], kind) => ({
    title,
    async run(device, sampling) {
      const { runs, seed } = sampling;
      for (const [i, layer] of LAYERS.slice(0, Math.ceil(runs * LAYERS.length)).entries()) {
        const { dtype, layout } = STORAGES[i === 0 ? 0 : (i + kind) % STORAGES.length];
        const storage: Storage = { dtype: hasDType(sampling, dtype) ? dtype : 'float32', layout };
        for (const result of results) {
          await test(trialOf(device, layer, result, storage, seed)).catch((cause: Error) => {
            throw new Error(`${layer.title}, ${layout}: ${cause.message}`, { cause });
          });
        }
      }
    },
  }),
);
