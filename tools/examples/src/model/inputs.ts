/** Something to run a model on. */
import type { Device, Tensor } from '@visionops/core';
import { cast } from '@visionops/elementwise';
import { fromPixels } from '@visionops/io';
import type { ValueSpec } from '@visionops/onnx';
import { expand } from '@visionops/rearrange';
import { randomLcg } from 'd3-random';
import type { Image, Size } from '../demo/image.js';
import { imageAxes, shapeFor } from './shapes.js';

/** Past this, a declared size is more likely damage than an input. */
const MAX_ELEMENTS = 2 ** 28;
const CHANNEL_NAMES: Readonly<Record<number, 'L' | 'RGB' | 'RGBA' | undefined>> = {
  1: 'L',
  3: 'RGB',
  4: 'RGBA',
};

export interface Input {
  readonly tensor: Tensor;
  /** What it holds. */
  readonly source: 'the photo' | 'noise' | 'ones';
}

/** The photo at the size of `shape`, for each of its batch or frames, unless that is no image's shape. */
function fromPhoto(
  device: Device,
  photo: Image,
  shape: readonly number[],
  white: number,
): Tensor | undefined {
  const axes = imageAxes(shape);
  const channels = axes && CHANNEL_NAMES[shape[axes.channels]];
  if (!channels) return undefined;
  const layout = axes.channels > axes.width ? 'NHWC' : 'NCHW';
  const { pixels: data, width, height } = photo;
  const size = [shape[axes.height], shape[axes.width]];
  const x = fromPixels(
    device,
    { data, width, height },
    { size, like: 'pillow', channels, layout, std: 1 / white },
  );
  return expand(x.reshape(shape.slice(-3)), { shape });
}

/** An image runs from 0 to 1, or to 255 in bytes. Other integers are more often indices or flags, so they are 1. */
export function makeInput(device: Device, spec: ValueSpec, size: Size, photo: Image | undefined): Input {
  const { dtype } = spec;
  const shape = shapeFor(spec, size);
  const count = shape.reduce((product, each) => product * each, 1);
  if (count > MAX_ELEMENTS) throw new Error(`an input of [${shape.join(', ')}] is too large to try`);
  const white = dtype === 'uint8' ? 255 : 1;
  const couldBeImage = dtype === 'uint8' || dtype.startsWith('float');
  const picture = photo && couldBeImage ? fromPhoto(device, photo, shape, white) : undefined;
  if (picture) return { tensor: cast(picture, { dtype }), source: 'the photo' };
  const random = randomLcg(1);
  const values = new Float32Array(count).map(() => (couldBeImage ? white * random() : 1));
  return { tensor: cast(device.tensor(values, shape), { dtype }), source: couldBeImage ? 'noise' : 'ones' };
}
