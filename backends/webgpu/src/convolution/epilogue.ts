/** y = activation(sum + bias + residual) */
import type { ActivationParams, ConvolutionParams } from '@visionops/core/convolution';
import { floatBits } from '../wgsl/floats.js';
import { quadOf, type Source, type Uniforms, wgsl } from '../wgsl/shader.js';
import { type QuadImage, quadReader, quadWriter, reader, type Slot, type Slots } from '../wgsl/tensors.js';

export interface ForwardParams extends ConvolutionParams {
  /** Gives `fn finish(sum, channels)`: an expression that follows the activation, for a quad of those channels. */
  readonly finish?: Source | undefined;
}

export interface Result extends Partial<Pick<ForwardParams, 'activation' | 'finish'>> {
  readonly output: Slot;
  readonly bias?: Slot | undefined;
  readonly residual?: Slot | undefined;
}

export function forwardResult({ activation, finish }: ForwardParams, { inputs, outputs }: Slots): Result {
  return { output: outputs.y, bias: inputs.bias, residual: inputs.residual, activation, finish };
}

/** Shaders find an activation's numbers under `u.activation`, so that relu and every clamp share a pipeline. */
export function activationUniforms(activation: ActivationParams): Uniforms {
  if ('low' in activation) return { activation: [activation.low, activation.high].map(floatBits) };
  return { activation: floatBits('slope' in activation ? activation.slope : 0) };
}

/** A bound may be infinite, as relu's upper one is, and WGSL's arithmetic on that is indeterminate. So clamps use integers. */
export const BOUNDS: string = `let bounds = ordered(bitcast<vec4i>(u.activation.xyxy));`;

const CLAMP = `${BOUNDS}
  let bits = clamp(ordered(bitcast<vec4i>(sum)), bounds.xxxx, bounds.yyyy);
  sum = select(bitcast<vec4f>(ordered(bits)), sum, is_nan(sum));`;

/** Statements that change `sum`. */
const ACTIVATIONS = {
  none: '',
  relu: CLAMP,
  clamp: CLAMP,
  leakyRelu: `sum = select(sum, sum * bitcast<f32>(u.activation), sum < Quad());`,
  // The limit keeps the exponential finite.
  sigmoid: `sum = select(1 / (1 + exp(min(-sum, Quad(87)))), sum, is_nan(sum));`,
};

/** Gives `fn epilogue(pixel, channel, count, sum)`, which stores `count` channels, or four if that is more. */
export function epilogue(
  { output, bias, residual, finish, activation = { kind: 'none' } }: Result,
  image: QuadImage,
): Source {
  return wgsl`${quadWriter(output, image)}${bias && reader(bias)}${residual && quadReader(residual, image)}
    ${activation.kind !== 'none' && { uniforms: activationUniforms(activation) }}${finish}
    fn epilogue(pixel: Pixel, channel: u32, count: u32, value: Quad) {
      let i = ${output.name}_index(pixel.image, pixel.output, channel);
      let channels = channel + min(vec4u(0, 1, 2, 3), vec4(count - 1));
      var sum = value;
      ${bias && `sum += ${quadOf((lane) => `bias_at(channels[${lane}])`)};`}
      ${residual && `sum += residual_quad(i, count);`}
      ${ACTIVATIONS[activation.kind]}
      ${finish && 'sum = finish(sum, channels);'}
      ${output.name}_set_quad(i, count, sum);
    }`;
}
