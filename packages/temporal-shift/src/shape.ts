import { OpError } from '@visionops/core';
import {
  type Each,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  type Image,
  imageOf,
  type Resolved,
  refuseShape,
  shapeOf,
  type TensorSpec,
} from '@visionops/core/operator';
import type { Settings, StepSettings } from './options.js';

export type Tensors<Name extends string> = Record<Name, Float64Array>;

/** What a temporal shift's kernel gets. The backward is the same shift with `direction` reversed. */
export interface TemporalShiftParams {
  readonly x: Image;
  readonly segments: number;
  /** Channels below this take frame `t + direction`. */
  readonly firstEnd: number;
  /** Channels from `firstEnd` up to this take frame `t - direction`. The rest stay. */
  readonly secondEnd: number;
  readonly direction: number;
}

/** What the streaming step's kernel gets. */
export interface TemporalShiftStepParams {
  readonly x: Image;
  readonly cache: Image;
}

function foldEnds(channels: number, { shiftRatio, foldDiv }: Settings): number[] {
  if (foldDiv === undefined) {
    const ratio = Math.fround(shiftRatio ?? 0.25);
    // Past 2^24 channels, rounding can overshoot the last one.
    return [1, 2].map((folds) => Math.min(Math.trunc(Math.fround(folds * channels * ratio)), channels));
  }
  if (shiftRatio !== undefined) throw new OpError('INVALID_OPTION', 'give shiftRatio or foldDiv, not both');
  return [1, 2].map((folds) => folds * Math.floor(channels / foldDiv));
}

function resolveShift(name: string, spec: TensorSpec, settings: Settings): TemporalShiftParams {
  const { segments, layout, order } = settings;
  expectDType(name, spec, FLOAT_DTYPES);
  const x = imageOf(name, spec, layout);
  const [firstEnd, secondEnd] = foldEnds(x.channels, settings);
  if (x.batch % segments > 0)
    refuseShape(`segments must divide ${name}'s ${x.batch} frames, got ${segments}`);
  return { x, segments, firstEnd, secondEnd, direction: order === 'past-first' ? -1 : 1 };
}

export function resolveForward(
  { x }: Each<Tensors<'x'>, TensorSpec>,
  settings: Settings,
): Resolved<Tensors<'y'>, TemporalShiftParams> {
  return { outputs: { y: x }, params: resolveShift('x', x, settings) };
}

export function resolveBackward(
  { dy }: Each<Tensors<'dy'>, TensorSpec>,
  settings: Settings,
): Resolved<Tensors<'x'>, TemporalShiftParams> {
  const params = resolveShift('dy', dy, settings);
  return { outputs: { x: dy }, params: { ...params, direction: -params.direction } };
}

export function resolveStep(
  inputs: Each<Tensors<'x' | 'cache'>, TensorSpec>,
  { layout }: StepSettings,
): Resolved<Tensors<'y' | 'cache'>, TemporalShiftStepParams> {
  const { dtype } = inputs.x;
  expectDType('x', inputs.x, FLOAT_DTYPES);
  expectDType('cache', inputs.cache, [dtype]);
  const x = imageOf('x', inputs.x, layout);
  const { channels } = imageOf('cache', inputs.cache, layout);
  if (channels > x.channels)
    refuseShape(`cache must have at most x's ${x.channels} channels, got ${channels}`);
  const shape = expectShape('cache', inputs.cache, shapeOf({ ...x, channels }), "x's batch and size");
  const cache = imageOf('cache', { shape, dtype }, layout);
  const y = { shape: shapeOf({ ...cache, channels: x.channels }), dtype };
  return { outputs: { y, cache: { shape, dtype } }, params: { x, cache } };
}
