/** What the three convolutions' gradients share. */
import type { ConvolutionParams } from '@visionops/core/convolution';
import type { Step } from '../runtime/kernel.js';
import { emptySum } from '../wgsl/scatter.js';
import { forEach, wgsl } from '../wgsl/shader.js';
import { indexer, quadReader, reader, type Slot, type Slots, writer } from '../wgsl/tensors.js';
import { convolve } from './convolve.js';
import { activationUniforms } from './epilogue.js';
import { TRANSPOSED } from './phases.js';
import { splitDepth } from './split-depth.js';
import { correlate, partsOf } from './weight-gradient.js';
import { type Geometry, inGroups, type Operand, operand, quadsOf } from './windows.js';

const DERIVATIVES = {
  relu: 'select(vec4f(), dy, (y > vec4f()) & !is_nan(y))',
  clamp: 'select(vec4f(), dy, (y > numbers.xxxx) & (y < numbers.yyyy) & !is_nan(y))',
  leakyRelu: 'select(dy * numbers.x, dy, (y > vec4f()) & !is_nan(y))',
  sigmoid: 'dy * y * (1 - y)',
};

/** The gradient of the bare sum, which is worked out wherever it is read, and so needs no memory. */
export function sumGradient({ activation }: ConvolutionParams, { inputs: { dy, y } }: Slots): Operand {
  if (activation.kind === 'none') return operand(dy);
  const derivative = wgsl`${{ uniforms: activationUniforms(activation) }}
    fn through_activation(dy: vec4f, y: vec4f) -> vec4f {
      let numbers = bitcast<vec2f>(u.activation);
      return ${DERIVATIVES[activation.kind]};
    }`;
  return {
    name: 'dsum',
    quads: (
      image,
    ) => wgsl`${quadReader(dy, image)}${quadReader(y, image)}${indexer('dsum', image.image)}${derivative}
      fn dsum_quad(i: u32, count: u32) -> vec4f { return through_activation(dy_quad(i, count), y_quad(i, count)); }`,
    scalars: () => wgsl`${reader(dy)}${reader(y)}${derivative}
      fn dsum_at(i: u32) -> f32 { return through_activation(vec4(dy_at(i)), vec4(y_at(i))).x; }`,
  };
}

function biasGradient({ y }: ConvolutionParams, dsum: Operand, output: Slot): Step[] {
  const [plane, quads] = [y.height * y.width, quadsOf(y.channels)];
  if (y.batch * plane * quads === 0) return emptySum(output);
  const parts = partsOf('bias_parts', quads, y.batch * plane, 4 * quads, 64);
  const uniforms = { plane, pixels: y.batch * plane, channels: y.channels };
  const planar = y.layout === 'NCHW';
  const sum = wgsl`${{ uniforms }}${parts.source}${dsum.quads(inGroups(y, 1))}
    fn each(index: u32) {
      let split = index ${planar ? '% u.part_count' : '/ u.part_quads'};
      let quad = index ${planar ? '/ u.part_count' : '% u.part_quads'};
      var sum = Quad();
      for (var i = split; i < u.pixels; i += u.part_count) {
        sum += ${dsum.name}_quad(${dsum.name}_index(i / u.plane, i % u.plane, 4 * quad), u.channels - 4 * quad);
      }
      keep(split, quad, sum);
    }`;
  const indices = wgsl`${{ uniforms }} const NONE = 0xffffffffu;
    fn weight_indices(quad: u32) -> vec4u {
      let channels = 4 * quad + vec4u(0, 1, 2, 3);
      return select(vec4(NONE), channels, channels < vec4(u.channels));
    }`;
  return [
    forEach(quads * parts.count, (64 * uniforms.pixels) / parts.count, sum),
    parts.total(output, indices),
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
  const copy = wgsl`${dsum.scalars()}${writer(residual)} fn each(i: u32) { ${residual.name}_set(i, ${dsum.name}_at(i)); }`;
  return [...steps, forEach(residual.elements, 16, copy)];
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
  const [x, dsum] = [operand(inputs.x), sumGradient(params, slots)];
  const steps = epilogueGradients(params, dsum, slots);
  if (outputs.x)
    steps.push(...convolve(adjointOf(geometry), dsum, inputs.weight, { output: outputs.x }, splitDepth));
  if (!outputs.weight) return steps;
  return steps.concat(
    transposed
      ? correlate(adjointOf(geometry), dsum, x, outputs.weight)
      : correlate(geometry, x, dsum, outputs.weight),
  );
}
