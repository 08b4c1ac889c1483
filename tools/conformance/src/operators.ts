import * as conv from '@visionops/conv2d';
import * as transposed from '@visionops/conv2d-transpose';
import { inferShape, type Tensor } from '@visionops/core';
import type { TensorSpec } from '@visionops/core/operator';
import * as deformable from '@visionops/deformable-conv';
import * as roi from '@visionops/roi-pooling';
import * as shift from '@visionops/temporal-shift';

export type Options = Readonly<Record<string, unknown>>;

/** The public functions differ in their types, and cases are plain data. */
type PublicFunction = (...args: never[]) => unknown;

interface Entry {
  readonly run: PublicFunction;
  readonly definition: object;
  /** The positional tensors, or the keys of a backward function's first argument. The rest are options. */
  readonly tensors: readonly string[];
}

function entry(run: PublicFunction, definition: object, ...tensors: string[]): Entry {
  return { run, definition, tensors };
}

const SAVED = ['dy', 'x', 'weight', 'y'];

const FUNCTIONS = {
  conv2d: entry(conv.conv2d, conv.conv2dOp, 'x', 'weight'),
  conv2dBackward: entry(conv.conv2dBackward, conv.conv2dBackwardOp, ...SAVED),
  conv2dTranspose: entry(transposed.conv2dTranspose, transposed.conv2dTransposeOp, 'x', 'weight'),
  conv2dTransposeBackward: entry(
    transposed.conv2dTransposeBackward,
    transposed.conv2dTransposeBackwardOp,
    ...SAVED,
  ),
  deformableConv2d: entry(
    deformable.deformableConv2d,
    deformable.deformableConv2dOp,
    'x',
    'offset',
    'weight',
  ),
  deformableConv2dBackward: entry(
    deformable.deformableConv2dBackward,
    deformable.deformableConv2dBackwardOp,
    ...SAVED,
    'offset',
  ),
  roiPool: entry(roi.roiPool, roi.roiPoolOp, 'x', 'rois'),
  roiPoolWithArgmax: entry(roi.roiPoolWithArgmax, roi.roiPoolWithArgmaxOp, 'x', 'rois'),
  roiPoolBackward: entry(roi.roiPoolBackward, roi.roiPoolBackwardOp, 'dy', 'rois', 'argmax'),
  roiAlign: entry(roi.roiAlign, roi.roiAlignOp, 'x', 'rois'),
  roiAlignBackward: entry(roi.roiAlignBackward, roi.roiAlignBackwardOp, 'dy', 'rois'),
  temporalShift: entry(shift.temporalShift, shift.temporalShiftOp, 'x'),
  temporalShiftBackward: entry(shift.temporalShiftBackward, shift.temporalShiftBackwardOp, 'dy'),
  temporalShiftStep: entry(shift.temporalShiftStep, shift.temporalShiftStepOp, 'x', 'cache'),
} satisfies Record<string, Entry>;

export type FunctionName = keyof typeof FUNCTIONS;

/** The tensors that a function takes outside its options. */
export function argumentsOf(name: FunctionName): readonly string[] {
  return FUNCTIONS[name].tensors;
}

export function backwardOf(name: FunctionName): FunctionName {
  return `${name.replace('WithArgmax', '')}Backward` as FunctionName;
}

/** Every result that a call can give. */
export function outputSpecs(
  name: FunctionName,
  inputs: Readonly<Record<string, TensorSpec>>,
  options: Options,
): Record<string, TensorSpec> {
  return inferShape(FUNCTIONS[name].definition as never, inputs, options) as Record<string, TensorSpec>;
}

/** Calls a public function as a user would. `want` goes with backward functions only. */
export function invoke(
  name: FunctionName,
  inputs: Readonly<Record<string, Tensor>>,
  options: Options,
  want?: object,
): Record<string, Tensor> {
  const { run, tensors } = FUNCTIONS[name];
  const rest: Record<string, unknown> = { ...options, ...inputs };
  for (const key of tensors) delete rest[key];
  const saved = Object.fromEntries(tensors.map((key) => [key, inputs[key]]));
  const args = want ? [saved, want, rest] : [...Object.values(saved), rest];
  const result = run(...(args as never[])) as Tensor | Record<string, Tensor>;
  return 'dtype' in result ? { y: result as Tensor } : result;
}
