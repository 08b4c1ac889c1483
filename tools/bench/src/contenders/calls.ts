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
import type { Job } from './contender.js';

/** Typed as floats, though argmax and an integer convolution's tensors travel here too. */
export type Operands = Readonly<Record<string, Tensor<FloatDType>>>;
export type Call = (operands: Operands) => Readonly<Record<string, Tensor>>;

const DX = { x: 'new' } as const;
const CONVOLUTION = { ...DX, weight: 'new', bias: 'new' } as const;
const DEFORMABLE = { ...CONVOLUTION, offset: 'new', mask: 'new' } as const;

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

function backward({ layer, layout, inputs }: Job, operands: Operands): ReturnType<Call> {
  const { dy, x, weight, offset, mask, rois } = operands;
  const inputShape = inputs.x.shape;
  switch (layer.op) {
    case 'conv2d':
      return conv2dBackward({ dy, x, weight }, CONVOLUTION, { ...layer.options, layout });
    case 'conv2dTranspose':
      return conv2dTransposeBackward({ dy, x, weight }, CONVOLUTION, { ...layer.options, layout });
    case 'deformableConv2d':
      return deformableConv2dBackward({ dy, x, offset, weight }, DEFORMABLE, {
        ...layer.options,
        layout,
        mask,
      });
    case 'roiPool': {
      const argmax = operands.argmax as Tensor as Tensor<'int32'>;
      return roiPoolBackward({ dy, rois, argmax }, DX, { ...layer.options, layout, inputShape });
    }
    case 'roiAlign':
      return roiAlignBackward({ dy, rois }, DX, { ...layer.options, layout, inputShape });
    case 'temporalShift':
      return temporalShiftBackward({ dy }, DX, { ...layer.options, layout });
  }
}

/** The public call that does `job`. */
export function callFor(job: Job): Call {
  return (operands) => (job.pass === 'forward' ? { y: forward(job, operands) } : backward(job, operands));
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
