import type { DType, Layout } from '@visionops/core';
import type { Literals, StatedCase } from '../cases/literal.js';
import { expectResults } from '../compare.js';
import { backwardCall, type Call, execute } from '../execute.js';
import { generate, type HostTensors, host, mapValues, transpose } from '../host.js';
import { type Check, hasDType } from './check.js';

function dtypeOf(key: string, dtype: DType): DType {
  if (key === 'argmax') return 'int32';
  if (key === 'rois' && dtype === 'float16') return 'float32';
  return dtype === 'int8' && key !== 'x' && key !== 'weight' ? 'int32' : dtype;
}

/** The calls of a case in one dtype and layout, each with its expected results. */
function callsOf(stated: StatedCase, dtype: DType, layout: Layout): [Call, HostTensors][] {
  const { name, dy, gradients } = stated;
  const defaultOrder = name === 'conv2dTranspose' ? 'IOHW' : 'OIHW';
  const weightLayout = layout === 'NHWC' && stated.inputs.weight ? 'HWIO' : undefined;
  const convert = (literals: Literals): HostTensors =>
    mapValues(literals, ({ shape, values }, key) => {
      const tensor = host(shape, dtypeOf(key, dtype), values);
      if (key === 'weight') return transpose(tensor, defaultOrder, weightLayout ?? defaultOrder);
      return shape.length === 4 ? transpose(tensor, 'NCHW', layout) : tensor;
    });
  const forward = {
    name,
    inputs: convert(stated.inputs),
    options: { ...stated.options, layout, weightLayout },
  };
  const outputs = convert(stated.outputs);
  const calls: [Call, HostTensors][] = [[forward, outputs]];
  if (name.endsWith('Backward')) return [[{ ...forward, want: mapValues(outputs, () => 'new') }, outputs]];
  if (name === 'roiPoolWithArgmax') calls.push([{ ...forward, name: 'roiPool' }, { y: outputs.y }]);
  if (!dy || !gradients) return calls;
  const backward = backwardCall(forward, { ...outputs, ...convert({ dy }) }, {});
  const zeros = mapValues(convert(gradients), (gradient) => generate(gradient, () => 0));
  for (const want of [mapValues(zeros, () => 'write' as const), mapValues(zeros, (add) => ({ add }))]) {
    calls.push([{ ...backward, want }, convert(gradients)]);
  }
  return calls;
}

/** Runs a case in each of its dtypes, in both layouts. */
export function statedCheck(stated: StatedCase): Check {
  const dtypes = stated.dtypes ?? (['float32', 'float64', 'float16'] as const);
  return {
    title: `${stated.name}: ${stated.title}`,
    needs64Bits: dtypes.every((dtype) => dtype.endsWith('64')),
    needsFloat64: dtypes.every((dtype) => dtype === 'float64'),
    async run(device, sampling) {
      const { variant } = sampling;
      const possible: readonly DType[] = dtypes.filter((dtype) => hasDType(sampling, dtype));
      for (const dtype of variant && possible.includes(variant.dtype) ? [variant.dtype] : possible) {
        for (const layout of variant ? [variant.layout] : (['NCHW', 'NHWC'] as const)) {
          try {
            for (const [call, expected] of callsOf(stated, dtype, layout)) {
              expectResults(call.name, await execute(device, call), expected);
            }
          } catch (cause) {
            throw new Error(`${dtype}, ${layout}: ${cause}`, { cause });
          }
        }
      }
    },
  };
}
