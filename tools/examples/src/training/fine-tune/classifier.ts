// An imported classifier of two classes, taught a new pair: whether a tile of a photograph is sharp or blurred.
import type { Device, FloatDType, Tensor } from '@visionops/core';
import { fromPixels } from '@visionops/io';
import { loadOnnx, type OnnxModel, parametersOf } from '@visionops/onnx';
import { crossEntropy } from '@visionops/train';
import sharp from 'sharp';
import { type Box, CHANNELS, crop, type Image } from '../../demo/image.js';
import { type Floats, fit, type Schedule } from '../fit.js';
import { orientations } from '../images.js';

/** The file's output is a softmax of this value. */
const LOGITS = 'p2o.Add.87';
export const TILE = 64;
/** The Gaussian's deviation, in pixels. */
export const BLUR = 2;
const LEARNING_RATE = 5e-4;

export function loadClassifier(device: Device, file: Uint8Array): Promise<OnnxModel> {
  return loadOnnx(device, file, { outputs: [LOGITS] });
}

/** The photograph in each class: as it is, and blurred. */
export async function classesOf(photo: Image): Promise<Image[]> {
  const raw = { ...photo, channels: CHANNELS } as const;
  return [
    photo,
    { ...photo, pixels: new Uint8ClampedArray(await sharp(photo.pixels, { raw }).blur(BLUR).toBuffer()) },
  ];
}

/** As the model was first trained: BGR, from -1 to 1. */
function inputOf(device: Device, tiles: readonly Image[]): Floats {
  const batch = tiles.map(({ width, height, pixels }) => ({ width, height, data: pixels }));
  return fromPixels(device, batch, { channels: 'BGR', mean: 0.5, std: 0.5 });
}

/** Changes the model's own weights, on a random tile of each orientation, in both classes. */
export async function train(
  model: OnnxModel,
  photo: Image,
  random: () => number,
  schedule: Schedule,
): Promise<number[]> {
  const { device } = schedule;
  const pairs = await Promise.all((await orientations(photo)).map(classesOf));
  using labels = device.tensor(
    pairs.flatMap(() => [0, 1]),
    [2 * pairs.length],
    'int32',
  );
  const randomTiles = (pair: Image[]): Image[] => {
    const [left, top] = [pair[0].width, pair[0].height].map((size) =>
      Math.floor(random() * (size - TILE + 1)),
    );
    return pair.map((image) => crop(image, { left, top, width: TILE, height: TILE }));
  };
  const lossOf = (weights: OnnxModel['weights']): Tensor<FloatDType> =>
    crossEntropy(model.apply({ x: inputOf(device, pairs.flatMap(randomTiles)) }, weights)[LOGITS], labels);
  return await fit(parametersOf(model), lossOf, LEARNING_RATE, schedule);
}

/** The class of each whole tile of `image`, by the compiled model. */
export async function classify(
  device: Device,
  model: OnnxModel,
  image: Image,
): Promise<{ box: Box; label: number }[]> {
  const boxes: Box[] = [];
  for (let top = 0; top + TILE <= image.height; top += TILE)
    for (let left = 0; left + TILE <= image.width; left += TILE)
      boxes.push({ left, top, width: TILE, height: TILE });
  using x = inputOf(
    device,
    boxes.map((box) => crop(image, box)),
  );
  using logits = (await model.run({ x }))[LOGITS];
  const scores = await logits.read();
  return boxes.map((box, i) => ({ box, label: Number(scores[2 * i + 1] > scores[2 * i]) }));
}
