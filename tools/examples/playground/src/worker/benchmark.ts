import { createDevice, type Device } from '@visionops/core';
import { relativeError } from '../accuracy.js';
import { LAYERS, type Layer, type LayerName } from './layers.js';

/** One row of the benchmark's table. */
export interface Measurement {
  readonly shape: readonly number[];
  readonly description: string;
  readonly milliseconds: number;
  readonly perSecond: number;
  readonly unit: string;
}

const CHECKED_SIDE = 12;
/** The library's accuracy in float32, as a share of the largest expected magnitude. */
const TOLERANCE = 1e-4;
/** Long enough to drown a browser's coarse clock, and the one wait for the GPU at the end. */
const BATCH_MS = 60;
const BATCHES = 3;

/** The reference takes longer than the rest of a check, so it computes each layer once. */
const expectedResults = new Map<LayerName, Float32Array>();

async function expectedResult(name: LayerName): Promise<Float32Array> {
  const reference = await createDevice();
  const expected = expectedResults.get(name) ?? (await resultOn(reference, name));
  await reference.close();
  expectedResults.set(name, expected);
  return expected;
}

/** Throws unless `device` computes what the reference does, on a small copy of the layer. */
export async function verify(device: Device, name: LayerName): Promise<void> {
  const error = relativeError(await resultOn(device, name), await expectedResult(name));
  if (!(error <= TOLERANCE)) {
    throw new Error(`its result is off by ${error.toPrecision(2)} of the reference's largest value`);
  }
}

/** Times a layer whose tensors stay on the device: the median of a few batches of calls. */
export async function measure(device: Device, name: LayerName, side: number): Promise<Measurement> {
  const layer: Layer = device.scope(() => LAYERS[name](device, side));
  try {
    // The first call compiles shaders and packs weights.
    await timeBatch(device, layer, 1);
    let calls = 1;
    while ((await timeBatch(device, layer, calls)) < BATCH_MS) calls *= 2;
    const times: number[] = [];
    while (times.length < BATCHES) times.push((await timeBatch(device, layer, calls)) / calls);

    const milliseconds = times.toSorted((a, b) => a - b)[BATCHES >> 1];
    const [amount, unit] = layer.work;
    const perSecond = (1000 * amount) / milliseconds;
    return { shape: layer.inputs[0].shape, description: layer.description, milliseconds, perSecond, unit };
  } finally {
    for (const input of layer.inputs) input.dispose();
  }
}

async function timeBatch(device: Device, { call, inputs }: Layer, calls: number): Promise<number> {
  const start = performance.now();
  for (let i = 0; i < calls; i++) call(...inputs).dispose();
  await device.idle();
  return performance.now() - start;
}

function resultOn(device: Device, name: LayerName): Promise<Float32Array> {
  const y = device.scope(() => {
    const { call, inputs }: Layer = LAYERS[name](device, CHECKED_SIDE);
    return call(...inputs);
  });
  return y.read().finally(() => y.dispose());
}
