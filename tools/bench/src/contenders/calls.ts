import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import type { FloatDType, Tensor } from '@visionops/core';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import {
  roiAlign,
  roiAlignBackward,
  roiPool,
  roiPoolBackward,
  roiPoolWithArgmax,
} from '@visionops/roi-pooling';
import { temporalShift, temporalShiftBackward } from '@visionops/temporal-shift';
import { gradientNames } from '../layers/inputs.js';
import type { Job } from './contender.js';

/** Typed as floats, though argmax and an integer convolution's tensors travel here too. */
export type Operands = Readonly<Record<string, Tensor<FloatDType>>>;
export type Call = (operands: Operands) => Readonly<Record<string, Tensor>>;

/** Typed as the one gradient that every backward function has. */
type Want = { readonly x: 'new' };

function forward({ layer, layout }: Job, { x, weight, bias, offset, mask, rois }: Operands): Tensor {
  switch (layer.op) {
    case 'conv2d':
      return conv2d(x, weight, { ...layer.options, layout, bias });
    case 'conv2dTranspose':
      return conv2dTranspose(x, weight, { ...layer.options, layout, bias });
    case 'deformableConv2d':
      return deformableConv2d(x, offset, weight, { ...layer.options, layout, bias, mask });
    case 'roiPool':
      return roiPool(x, rois, { ...layer.options, layout });
    case 'roiAlign':
      return roiAlign(x, rois, { ...layer.options, layout });
    case 'temporalShift':
      return temporalShift(x, { ...layer.options, layout });
  }
}

function backward({ layer, layout, inputs }: Job, want: Want, operands: Operands): ReturnType<Call> {
  const { dy, x, weight, offset, mask, rois } = operands;
  const inputShape = inputs.x.shape;
  switch (layer.op) {
    case 'conv2d':
      return conv2dBackward({ dy, x, weight }, want, { ...layer.options, layout });
    case 'conv2dTranspose':
      return conv2dTransposeBackward({ dy, x, weight }, want, { ...layer.options, layout });
    case 'deformableConv2d':
      return deformableConv2dBackward({ dy, x, offset, weight }, want, {
        ...layer.options,
        layout,
        mask,
      });
    case 'roiPool': {
      const argmax = operands.argmax as Tensor as Tensor<'int32'>;
      return roiPoolBackward({ dy, rois, argmax }, want, { ...layer.options, layout, inputShape });
    }
    case 'roiAlign':
      return roiAlignBackward({ dy, rois }, want, { ...layer.options, layout, inputShape });
    case 'temporalShift':
      return temporalShiftBackward({ dy }, want, { ...layer.options, layout });
  }
}

/** The public call that does `job`. */
export function callFor(job: Job): Call {
  if (job.pass === 'forward') return (operands) => ({ y: forward(job, operands) });
  const want = Object.fromEntries(gradientNames(job.layer, job.inputs).map((name) => [name, 'new'])) as Want;
  return (operands) => backward(job, want, operands);
}

/** `inputs`, and what the job needs from an earlier forward pass. */
export function withSaved({ layer, layout, pass }: Job, inputs: Operands): Operands {
  if (layer.op !== 'roiPool' || pass === 'forward') return inputs;
  const { y, argmax } = roiPoolWithArgmax(inputs.x, inputs.rois, { ...layer.options, layout });
  y.dispose();
  return { ...inputs, argmax: argmax as Tensor as Tensor<FloatDType> };
}

/** The inputs that are new in every call, as opposed to a network's parameters. */
export function activationNames({ layer, pass, inputs }: Job): string[] {
  const isRead = (name: string): boolean => name !== 'x' || pass === 'forward' || 'weight' in layer;
  return Object.keys(inputs).filter((name) => name !== 'weight' && name !== 'bias' && isRead(name));
}
