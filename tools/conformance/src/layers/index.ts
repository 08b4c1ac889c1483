/** The checks of the layers between the convolutions. Like `CHECKS`, they use no test runner and no Node API. */
import { type Device, OpError } from '@visionops/core';
import fc from 'fast-check';
import fixture from '../../fixtures/layers.json' with { type: 'json' };
import type { Check, Sampling } from '../checks/check.js';
import { ensure, expectSameBits } from '../compare.js';
import { referenceResults } from '../execute.js';
import { countOf } from '../host.js';
import { Random } from '../random.js';
import { expectAccurate } from './accuracy.js';
import { describeCall, drawCall, hasBackward, inferResults, type LayerCall, runCall } from './call.js';
import { LAYER_FAMILIES } from './cases/index.js';
import { type Purpose, range } from './draw.js';
import type { Family } from './family.js';
import { type Answers, expectGolden, goldensOf, titleOf } from './goldens.js';
import { canRun, hasDType, withinRange } from './limits.js';

export type { Check, Sampling } from '../checks/check.js';

/** How a section draws: `share` cases for each of a family's goldens, with one of `budgets` each. */
interface Section {
  readonly share: number;
  readonly budgets: readonly number[];
  hostile?(family: Family, turn: number): Purpose['hostile'];
}

const USUAL: Section = { share: 8, budgets: [8, 100, 1000, 1000, 6000] };
/** Enough for several threads, and for rows of 70,000. */
const LARGE: Section = { share: 0.5, budgets: [72_000, 150_000] };
const HOSTILE_VALUES: Section = {
  share: 6,
  budgets: [30, 300, 2000],
  // Whether a sum of huge values overflows depends on its order.
  hostile({ accuracy, weight }, turn) {
    if (accuracy === 'largest') return 'few non-finite';
    return weight > 2 && turn % 2 === 0 ? 'few extremes' : 'extremes';
  },
};
const HOSTILE_INDICES: Section = { share: 6, budgets: [30, 2000], hostile: () => 'indices' };

const DRAWN = LAYER_FAMILIES.filter(({ stated }) => !stated);
const INDEXED = DRAWN.filter(({ name }) => /gather|scatter|index/.test(name));

/** Cases take the dtypes in turn, from one that the seed chooses. */
function* callsOf(family: Family, section: Section, sampling: Sampling): Generator<LayerCall> {
  const { runs, seed } = sampling;
  const random = new Random(seed + fc.hash(`${family.name} ${section.budgets}`));
  const dtypes = family.dtypes.filter((dtype) => hasDType(sampling, dtype));
  const [firstTurn, firstDType] = [random.below(1000), random.below(dtypes.length)];
  for (const i of range(Math.ceil(family.weight * section.share * runs))) {
    const hostile = section.hostile?.(family, i);
    const purpose = { budget: random.pick(section.budgets), ...(hostile && { hostile }) };
    // Or a dtype would always meet the same layout.
    const turn = firstTurn + i + Math.floor(i / dtypes.length) * (dtypes.length + 1);
    const drawn = drawCall(family, random.int32(), turn, dtypes[(firstDType + i) % dtypes.length], purpose);
    const call = withinRange(drawn, family, sampling);
    const gradientsBy = random.pick([
      'vjp',
      'adding',
      hasBackward(family.name) ? 'backward' : 'vjp',
    ] as const);
    if (canRun(call, sampling)) yield hostile && hostile !== 'indices' ? call : { ...call, gradientsBy };
  }
}

type Test = (device: Device, call: LayerCall, family: Family) => Promise<void>;

function checksOf(families: readonly Family[], section: Section, test: Test): Check[] {
  return families.map((family) => ({
    title: titleOf(family),
    async run(device, sampling) {
      for (const call of callsOf(family, section, sampling)) {
        await test(device, call, family).catch((cause: unknown) => {
          throw new Error(`${cause}\nseed ${sampling.seed}, ${describeCall(call)}`, { cause });
        });
      }
    },
  }));
}

const againstReference: Test = async (device, call, { accuracy }) => {
  const [actual, expected] = [await runCall(device, call), await referenceResults(call, runCall)];
  const results = inferResults(call);
  for (const key in expected)
    expectAccurate(key, actual[key], expected[key], key in results ? accuracy : 'largest');
};

function goldenCheck(family: Family): Check {
  const title = titleOf(family);
  return {
    title,
    async run(device, sampling) {
      const answers = (fixture.answers as unknown as Record<string, Answers[] | undefined>)[title];
      const goldens = goldensOf(family);
      ensure(answers?.length === goldens.length, `${title} has no goldens; run fixtures/layers.ts`);
      for (const [i, golden] of goldens.entries()) {
        await expectGolden(
          device,
          family,
          golden.filter((call) => canRun(call, sampling)),
          answers?.[i] ?? {},
        );
      }
    },
  };
}

/** What a backend that has the primitives must pass, by section. */
export const LAYER_CHECKS: Readonly<Record<string, readonly Check[]>> = {
  "layers' golden values": LAYER_FAMILIES.map(goldenCheck),
  'layers against the reference': checksOf(DRAWN, USUAL, againstReference),
  'large layers against the reference': checksOf(
    DRAWN.filter(({ weight }) => weight > 2),
    LARGE,
    againstReference,
  ),
  'layers on hostile values': checksOf(DRAWN, HOSTILE_VALUES, againstReference),
  'layers on hostile indices': checksOf(INDEXED, HOSTILE_INDICES, againstReference),
};

/** Checks that a second run, and a run on each of `others`, give the same bits. CPU backends promise that. */
export function layerRepeatabilityChecks(others: () => readonly Device[]): Check[] {
  return checksOf(
    DRAWN.filter(({ weight }) => weight > 2),
    { share: 1, budgets: [30_000, 200_000] },
    async (device, call) => {
      const first = await runCall(device, call);
      for (const other of [device, ...others()]) {
        const again = await runCall(other, call);
        for (const key in first)
          expectSameBits(`${key}, repeated on ${JSON.stringify(other.info)}`, again[key], first[key]);
      }
    },
  );
}

/** relu6 is an activation that every backend's convolutions have. */
function needsPrimitives(call: LayerCall): boolean {
  const hasElements = Object.values(inferResults(call)).some(({ shape }) => countOf(shape) > 0);
  return hasElements && call.options.activation !== 'relu6';
}

/** For a backend without the primitives: it answers each layer with `NO_KERNEL`, and keeps no tensor. */
export const NO_KERNEL_CHECKS: readonly Check[] = DRAWN.map((family) => ({
  title: titleOf(family),
  async run(device) {
    const before = device.memory().tensors;
    const calls = goldensOf(family, family.weight + 1).map(([first]) => first);
    for (const call of calls.filter(needsPrimitives)) {
      const outcome: unknown = await runCall(device, call).then(
        () => 'a result',
        (error: unknown) => error,
      );
      ensure(
        outcome instanceof OpError && outcome.code === 'NO_KERNEL',
        `${describeCall(call)} gave ${outcome}`,
      );
    }
    ensure(device.memory().tensors === before, 'a refused call left a tensor behind');
  },
}));
