/** What the three convolutions' gradients share. */

import type { ConvolutionParams } from '@visionops/core/convolution';
import type { Step } from '../runtime/kernel.js';
import { MIN_BIAS_PIXELS, QUAD_WORK } from '../tuning.js';
import { fill } from '../wgsl/fill.js';
import { emptySum } from '../wgsl/scatter.js';
import { forEach, type Source, wgsl } from '../wgsl/shader.js';
import { indexer, type QuadImage, quadReader, reader, type Slot, type Slots } from '../wgsl/tensors.js';
import { convolve } from './convolve.js';
import { activationUniforms, BOUNDS } from './epilogue.js';
import { partialSums } from './partial-sums.js';
import { TRANSPOSED } from './phases.js';
import { weightGradient } from './weight-gradient.js';
import { type Geometry, inGroups, type Operand, operand, quadsOf } from './windows.js';

/** Statements that return the gradient before the activation. */
const DERIVATIVES = {
  relu: 'return select(vec4f(), dy, (y > vec4f()) & !is_nan(y));',
  clamp: `${BOUNDS}
    let order = ordered(bitcast<vec4i>(y));
    return select(vec4f(), dy, (order > bounds.xxxx) & (order < bounds.yyyy));`,
  leakyRelu: 'return select(dy * bitcast<f32>(u.activation), dy, (y > vec4f()) & !is_nan(y));',
  sigmoid: 'return dy * y * (1 - y);',
};

/** The gradient of the bare sum, which is worked out wherever it is read, and so needs no memory. */
export function sumGradient({ activation }: ConvolutionParams, { inputs: { dy, y } }: Slots): Operand {
  if (activation.kind === 'none') return operand(dy);
  const derivative = wgsl`${{ uniforms: activationUniforms(activation) }}
    fn through_activation(dy: vec4f, y: vec4f) -> vec4f { ${DERIVATIVES[activation.kind]} }`;
  const quads = (image: QuadImage): Source =>
    wgsl`${quadReader(dy, image)}${quadReader(y, image)}${indexer('dsum', image.image)}${derivative}
      fn dsum_quad(i: u32, count: u32) -> vec4f { return through_activation(dy_quad(i, count), y_quad(i, count)); }`;
  const scalars = (): Source => wgsl`${reader(dy)}${reader(y)}${derivative}
    fn dsum_at(i: u32) -> f32 { return through_activation(vec4(dy_at(i)), vec4(y_at(i))).x; }`;
  return { name: 'dsum', quads, scalars };
}

function biasGradient({ y }: ConvolutionParams, dsum: Operand, output: Slot): Step[] {
  const plane = y.height * y.width;
  const pixels = y.batch * plane;
  const quads = quadsOf(y.channels);
  if (pixels * quads === 0) return emptySum(output);
  const partials = partialSums({
    name: 'bias_partials',
    quads,
    pixels,
    threads: 4 * quads,
    minPixels: MIN_BIAS_PIXELS,
  });
  const uniforms = { plane, pixels, channels: y.channels };
  const planar = y.layout === 'NCHW';
  const sum = wgsl`${{ uniforms }}${partials.source}${dsum.quads(inGroups(y, 1))}
    fn each(index: u32) {
      let split = index ${planar ? '% u.splits' : '/ u.split_quads'};
      let quad = index ${planar ? '/ u.splits' : '% u.split_quads'};
      var sum = Quad();
      for (var k = split; k < u.pixels; k += u.splits) {
        let i = ${dsum.name}_index(k / u.plane, k % u.plane, 4 * quad);
        sum += ${dsum.name}_quad(i, u.channels - 4 * quad);
      }
      store_partial(split, quad, sum);
    }`;
  const indices = wgsl`${{ uniforms }}
    const NONE = 0xffffffffu;
    fn weight_indices(quad: u32) -> vec4u {
      let channels = 4 * quad + vec4u(0, 1, 2, 3);
      return select(vec4(NONE), channels, channels < vec4(u.channels));
    }`;
  return [
    forEach(quads * partials.splits, (QUAD_WORK * pixels) / partials.splits, sum),
    partials.reduce(output, indices),
  ];
}

/** The gradients of the bias and the residual, if wanted. */
export function epilogueGradients(
  params: ConvolutionParams,
  dsum: Operand,
  { outputs: { bias, residual } }: Slots,
): Step[] {
  const steps = bias ? biasGradient(params, dsum, bias) : [];
  if (!residual) return steps;
  const copy = wgsl`${dsum.scalars()} fn value_at(i: u32) -> f32 { return ${dsum.name}_at(i); }`;
  return [...steps, fill(residual, copy)];
}

/** The convolution from y's gradient to x's. */
export function adjointOf({ x, y, weight, transposed, ...rest }: Geometry): Geometry {
  return {
    ...rest,
    x: y,
    y: x,
    weight: { ...weight, output: weight.input, input: weight.output },
    transposed: transposed ? undefined : TRANSPOSED,
  };
}

export function backward(params: ConvolutionParams, slots: Slots, transposed: boolean): Step[] {
  const { inputs, outputs } = slots;
  const geometry = { ...params, transposed: transposed ? TRANSPOSED : undefined };
  const x = operand(inputs.x);
  const dsum = sumGradient(params, slots);
  const steps = epilogueGradients(params, dsum, slots);
  if (outputs.x) steps.push(...convolve(adjointOf(geometry), dsum, inputs.weight, { output: outputs.x }));
  if (!outputs.weight) return steps;
  return steps.concat(
    transposed
      ? weightGradient(adjointOf(geometry), dsum, x, outputs.weight)
      : weightGradient(geometry, x, dsum, outputs.weight),
  );
}
