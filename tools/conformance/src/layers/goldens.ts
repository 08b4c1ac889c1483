/** The cases that PyTorch answers. Their inputs are drawn again from a seed, so the fixture holds only results. */
import type { Device, DType } from '@visionops/core';
import fc from 'fast-check';
import { ensure } from '../compare.js';
import { countOf, type HostTensor, host, valuesOf } from '../host.js';
import { expectAccurate } from './accuracy.js';
import { describeCall, drawCall, hasBackward, inferResults, type LayerCall, runCall } from './call.js';
import { isFloat, range } from './draw.js';
import type { Family } from './family.js';

/** A result's shape, and its values at `placesIn` that shape. JSON has no NaN or infinities, so those are strings. */
export type Answer = readonly [shape: readonly number[], values: readonly (number | string)[]];

export type Answers = Readonly<Record<string, Answer>>;

/** The same call in each of some dtypes, which one answer serves. */
export type Golden = readonly LayerCall[];

const BUDGET = 60;

export function titleOf({ name, stated }: Family): string {
  return `${name}: ${stated ?? 'drawn cases'}`;
}

/** `count` float cases, and about half as many of the other dtypes in turn. */
export function goldensOf(family: Family, count = family.weight, budget = BUDGET): Golden[] {
  const floats = family.dtypes.filter(isFloat);
  const others = family.dtypes.filter((dtype) => !isFloat(dtype));
  const seed = fc.hash(titleOf(family));
  const golden = (turn: number, dtypes: readonly DType[]): Golden =>
    dtypes.map((dtype) => drawCall(family, seed + turn, turn, dtype, { budget, forPyTorch: true }));
  return [
    ...range(floats.length > 0 ? count : 0).map((turn) => golden(turn, floats)),
    ...range(others.length > 0 ? Math.ceil(count / 2) : 0).map((turn) =>
      golden(count + turn, [others[(seed + turn) % others.length]]),
    ),
  ];
}

/** Up to `most` elements, spread over a result from its first to its last. */
export function placesIn(shape: readonly number[], most: number): number[] {
  const count = countOf(shape);
  return count <= most ? range(count) : range(most).map((i) => Math.round((i * (count - 1)) / (most - 1)));
}

function expectAnswer(
  label: string,
  actual: HostTensor,
  [shape, values]: Answer,
  accuracy: Family['accuracy'],
): void {
  ensure(`${actual.shape}` === `${shape}`, `${label} is [${actual.shape}], expected [${shape}]`);
  const all = valuesOf(actual);
  const sampled = placesIn(shape, values.length).map((place) => all[place]);
  const [got, wanted] = [sampled, values.map(Number)].map((list) => host([list.length], actual.dtype, list));
  expectAccurate(label, got, wanted, accuracy);
}

/** Runs a golden's calls by every way to their gradients. A call that states its results needs no `answers`. */
export async function expectGolden(
  device: Device,
  { accuracy }: Family,
  golden: Golden,
  answers: Answers,
): Promise<void> {
  for (const drawn of golden) {
    const ways = hasBackward(drawn.name) ? (['vjp', 'backward'] as const) : (['vjp'] as const);
    for (const call of drawn.expected || drawn.forwardOnly
      ? [drawn]
      : ways.map((gradientsBy) => ({ ...drawn, gradientsBy }))) {
      const [specs, results] = [inferResults(call), await runCall(device, call)];
      const label = describeCall(call);
      const keys = Object.keys(call.expected ?? answers);
      ensure(
        `${Object.keys(results).sort()}` === `${keys.sort()}`,
        `${label} gave ${Object.keys(results)}, expected ${keys}`,
      );
      for (const key of keys) {
        const answer = call.expected ? ([specs[key].shape, call.expected[key]] as const) : answers[key];
        expectAnswer(`${label}: ${key}`, results[key], answer, key in specs ? accuracy : 'largest');
      }
    }
  }
}
