// The 2x residual dense network of `@upscalerjs/default-model`, on conv2d and conv2dTranspose alone.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device, Tensor } from '@visionops/core';
import type { UpscalerWeights } from './upscaler-weights.js';

export * from './upscaler-weights.js';

type Floats = Tensor<'float32'>;
type Layer = (x: Floats, fused?: { residual?: Floats; activation?: 'relu' }) => Floats;
type JoiningLayer = (first: Floats, second: Floats, fused?: { residual?: Floats }) => Floats;

/** The network, with its weights on one device. */
export interface Upscaler {
  /** Maps RGB `[N, H, W, 3]` in 0..255 to `[N, 2H, 2W, 3]`, not clamped. Only the result stays allocated. */
  upscale(image: Floats): Floats;
  /** Releases the weights. */
  dispose(): void;
}

const KERAS = { layout: 'NHWC', weightLayout: 'HWIO', padding: 'same' } as const;
const FEATURE_CHANNELS = 64;
const UPSAMPLED_CHANNELS = 12;

/** Uploads `weights` to `device`. Layer names are those of the model's own `model.json`. */
export function createUpscaler(device: Device, weights: UpscalerWeights): Upscaler {
  const uploaded: Floats[] = [];

  function upload(values: Float32Array, shape: readonly number[]): Floats {
    const tensor = device.tensor(values, shape);
    uploaded.push(tensor);
    return tensor;
  }

  function uploadNamed(name: string): Floats {
    return upload(weights[name].values, weights[name].shape);
  }

  function layer(name: string): Layer {
    const kernel = uploadNamed(`${name}/kernel`);
    const bias = uploadNamed(`${name}/bias`);
    return (x, fused) => conv2d(x, kernel, { ...KERAS, bias, ...fused });
  }

  /** A 1x1 convolution over a concatenation is the sum of one per part, so nothing is concatenated. */
  function joiningLayer(name: string): JoiningLayer {
    const { values, shape } = weights[`${name}/kernel`];
    const [, , inputs, outputs] = shape;
    const split = FEATURE_CHANNELS * outputs;
    const head = upload(values.subarray(0, split), [1, 1, FEATURE_CHANNELS, outputs]);
    const tail = upload(values.subarray(split), [1, 1, inputs - FEATURE_CHANNELS, outputs]);
    const bias = uploadNamed(`${name}/bias`);
    return (first, second, fused) =>
      conv2d(second, tail, { ...KERAS, residual: conv2d(first, head, { ...KERAS, bias, ...fused }) });
  }

  function denseBlock(index: number): (x: Floats) => Floats {
    const grow = layer(`F_${index}_1`);
    const fuse = joiningLayer(`LFF_${index}`);
    return (x) => device.scope(() => fuse(x, grow(x, { activation: 'relu' }), { residual: x }));
  }

  /** Nearest upsampling: a depthwise transposed convolution whose ones copy each pixel to a 2x2 block. */
  function nearestUpsampling(channels: number): (x: Floats) => Floats {
    const ones = upload(new Float32Array(4 * channels).fill(1), [2, 2, channels, 1]);
    return (x) => conv2dTranspose(x, ones, { ...KERAS, stride: 2, groups: channels });
  }

  const [stem, entry, mix, up1, up2, up3, toRgb] = ['F_m1', 'F_0', 'GFF_2', 'UPN1', 'UPN2', 'UPN3', 'SR'].map(
    layer,
  );
  const [block1, block2] = [1, 2].map(denseBlock);
  const fuseBlocks = joiningLayer('GFF_1');
  const double = nearestUpsampling(UPSAMPLED_CHANNELS);

  function extractFeatures(image: Floats): Floats {
    const shallow = stem(image);
    const first = block1(entry(shallow));
    return mix(fuseBlocks(first, block2(first)), { residual: shallow });
  }

  return {
    upscale: (image) =>
      device.scope(() => {
        // The inner scope hands its buffers back before the second half needs its own.
        const features = device.scope(() => extractFeatures(image));
        const narrowed = up2(up1(features, { activation: 'relu' }), { activation: 'relu' });
        return toRgb(double(up3(narrowed)));
      }),
    dispose() {
      for (const tensor of uploaded) tensor.dispose();
    },
  };
}
