/** y = activation(sum + bias + residual) */
import type { ActivationParams, ConvolutionParams } from '@visionops/core/convolution';
import { floatBits, repeat, type Source, type Uniforms, wgsl } from '../wgsl/shader.js';
import { type QuadImage, quadReader, quadWriter, reader, type Slot, type Slots } from '../wgsl/tensors.js';

export interface Result {
  readonly output: Slot;
  readonly bias?: Slot | undefined;
  readonly residual?: Slot | undefined;
  readonly activation?: ActivationParams;
}

export function forwardResult({ activation }: ConvolutionParams, { inputs, outputs }: Slots): Result {
  return { output: outputs.y, bias: inputs.bias, residual: inputs.residual, activation };
}

/** Shaders find an activation's numbers under `u.activation`, so that relu and every clamp share a pipeline. */
export function activationUniforms(activation: ActivationParams): Uniforms {
  const numbers =
    'low' in activation
      ? [activation.low, activation.high]
      : ['slope' in activation ? activation.slope : 0, 0];
  return { activation: numbers.map(floatBits) };
}

const CLAMP = 'select(clamp(sum, numbers.xxxx, numbers.yyyy), sum, is_nan(sum))';
const ACTIVATIONS = {
  relu: CLAMP,
  clamp: CLAMP,
  leakyRelu: 'select(sum, sum * numbers.x, sum < Quad())',
  // The limit keeps the exponential finite.
  sigmoid: 'select(1 / (1 + exp(min(-sum, Quad(87)))), sum, is_nan(sum))',
};

/** Gives `fn finish(pixel, channel, count, sum)`. */
export function epilogue(
  { output, bias, residual, activation = { kind: 'none' } }: Result,
  image: QuadImage,
): Source {
  return wgsl`${quadWriter(output, image)}${bias && reader(bias)}${residual && quadReader(residual, image)}
    fn finish(pixel: Pixel, channel: u32, count: u32, products: Quad) {
      let i = ${output.name}_index(pixel.image, pixel.output, channel);
      var sum = products;
      ${bias && `sum += vec4(${repeat(4, (lane) => `bias_at(channel + ${lane})`, ', ')});`}
      ${residual && 'sum += residual_quad(i, count);'}
      ${
        activation.kind !== 'none' &&
        wgsl`${{ uniforms: activationUniforms(activation) }} let numbers = bitcast<vec2f>(u.activation); sum = ${ACTIVATIONS[activation.kind]};`
      }
      ${output.name}_set_quad(i, count, sum);
    }`;
}
