/** Reads the text in an image with PaddleOCR's three models. Nothing here or in its imports needs Node. */
import type { Device } from '@visionops/core';
import { loadOnnx, type OnnxModel } from '@visionops/onnx';
import type { Image } from '../demo/image.js';
import { boxesIn } from './boxes.js';
import { alphabetOf, decode, type Reading } from './ctc.js';
import { inReadingOrder, type RotatedBox, turned } from './geometry.js';
import { DIRECTION_WIDTH, detectorInput, type Floats, lineInput, pageOf, recogniserWidth } from './inputs.js';

/** The classifier errs on long lines, so a reading below this is tried the other way up too. */
const SURE = 0.95;
/** PaddleOCR's default. */
const LEAST_CONFIDENCE = 0.5;

/** The contents of the models' files. */
export interface OcrFiles {
  readonly detection: Uint8Array;
  readonly direction: Uint8Array;
  readonly recognition: Uint8Array;
  readonly dictionary: string;
}

export interface Line extends Reading {
  readonly box: RotatedBox;
}

export interface TextReader {
  /** The lines of text, in reading order. */
  read(image: Image): Promise<Line[]>;
  dispose(): void;
}

interface Output {
  readonly values: Float32Array;
  readonly shape: readonly number[];
}

/** Runs a model of one input and one output, and frees every tensor made on the way. */
async function infer(device: Device, model: OnnxModel, makeInput: () => Floats): Promise<Output> {
  const [name] = Object.keys(model.inputs);
  const x = device.scope(makeInput);
  const [y] = Object.values(await model.run({ [name]: x }).finally(() => x.dispose())) as Floats[];
  return { shape: y.shape, values: await y.read().finally(() => y.dispose()) };
}

export async function createTextReader(device: Device, files: OcrFiles): Promise<TextReader> {
  const alphabet = alphabetOf(files.dictionary);
  const models: OnnxModel[] = [];
  const dispose = (): void => {
    for (const model of models) model.dispose();
  };
  try {
    for (const bytes of [files.detection, files.direction, files.recognition])
      models.push(await loadOnnx(device, bytes));
  } catch (error) {
    dispose();
    throw error;
  }
  const [detector, classifier, recogniser] = models;

  async function detect(image: Image): Promise<RotatedBox[]> {
    const { values, shape } = await infer(device, detector, () => detectorInput(device, image));
    return boxesIn({ values, height: shape[2], width: shape[3] }, image);
  }

  async function upright(page: Floats, box: RotatedBox): Promise<RotatedBox> {
    const { values } = await infer(device, classifier, () => lineInput(page, box, DIRECTION_WIDTH));
    const [asItIs, upsideDown] = values;
    return upsideDown > asItIs ? turned(box, 2) : box;
  }

  async function recognise(page: Floats, box: RotatedBox): Promise<Line> {
    const { values, shape } = await infer(device, recogniser, () =>
      lineInput(page, box, recogniserWidth(box)),
    );
    if (shape[2] !== alphabet.length)
      throw new Error(`the recogniser has ${shape[2]} classes, but the dictionary gives ${alphabet.length}`);
    return { ...decode(values, alphabet), box };
  }

  async function readLine(page: Floats, box: RotatedBox): Promise<Line> {
    const first = await recognise(page, await upright(page, box));
    if (first.confidence >= SURE) return first;
    const second = await recognise(page, turned(first.box, 2));
    return second.confidence > first.confidence ? second : first;
  }

  async function read(image: Image): Promise<Line[]> {
    const boxes = await detect(image);
    const page = pageOf(device, image);
    const lines: Line[] = [];
    try {
      for (const box of boxes) lines.push(await readLine(page, box));
    } finally {
      page.dispose();
    }
    return inReadingOrder(lines.filter(({ text, confidence }) => text && confidence >= LEAST_CONFIDENCE));
  }

  return { read, dispose };
}
