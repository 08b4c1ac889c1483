// Runs and profiles the model that the page has open.
import type { Device, Tensor } from '@visionops/core';
import { loadOnnx, type OnnxModel, type ProfiledStep } from '@visionops/onnx';
import type { Image, Size } from '../../../src/demo/image.js';
import { type Input, makeInput, type Preparation } from '../../../src/model/inputs.js';
import { steadyTime } from '../../../src/model/profile.js';
import { readValues, type Values } from './values.js';

export interface ModelFiles {
  /** Another for every other set of files. */
  readonly id: number;
  readonly file: File;
  /** By their locations in the model. */
  readonly weights: ReadonlyMap<string, File>;
}

/** A model, and what to run it on. */
export interface Trial {
  readonly files: ModelFiles;
  readonly photo: Image | undefined;
  /** For a height and a width that are free. */
  readonly size: Size;
  readonly preparation: Preparation;
}

export interface Run {
  readonly inputs: readonly (Values & Pick<Input, 'source'>)[];
  readonly outputs: readonly Values[];
  /** With readback. */
  readonly milliseconds: number;
  /** Whether these sizes were new to the model, so that the time includes compiling. */
  readonly compiled: boolean;
}

export interface Profile extends Run {
  readonly steps: readonly ProfiledStep[];
}

interface Loaded {
  readonly model: OnnxModel;
  readonly knownSizes: Set<string>;
}

type Tensors = Record<string, Tensor>;

const loaded = new Map<Device, Loaded>();
let loadedId: number | undefined;

export function closeModel(): void {
  for (const { model } of loaded.values()) model.dispose();
  loaded.clear();
}

async function load(device: Device, { id, file, weights }: ModelFiles): Promise<Loaded> {
  if (id !== loadedId) closeModel();
  loadedId = id;
  const entry = loaded.get(device) ?? {
    model: await loadOnnx(device, await file.arrayBuffer(), {
      externalData: (location) => (weights.get(location) as File).arrayBuffer(),
    }),
    knownSizes: new Set<string>(),
  };
  loaded.set(device, entry);
  return entry;
}

function readAll(tensors: Tensors): Promise<Values[]> {
  return Promise.all(Object.entries(tensors).map(([name, tensor]) => readValues(name, tensor)));
}

function disposeAll(tensors: Tensors): void {
  for (const tensor of Object.values(tensors)) tensor.dispose();
}

async function timeRun(
  model: OnnxModel,
  inputs: Tensors,
  signal: AbortSignal,
): Promise<Pick<Run, 'outputs' | 'milliseconds'>> {
  const start = performance.now();
  const results = await model.run(inputs, { signal });
  const outputs = await readAll(results).finally(() => disposeAll(results));
  return { outputs, milliseconds: performance.now() - start };
}

/** Runs the model once, and then does `more` with it on the same inputs. */
async function runThen<More>(
  device: Device,
  { files, photo, size, preparation }: Trial,
  signal: AbortSignal,
  more: (model: OnnxModel, inputs: Tensors) => Promise<More>,
): Promise<Run & More> {
  const { model, knownSizes } = await load(device, files);
  const sources: Input['source'][] = [];
  const tensors: Tensors = device.scope(() => {
    const made = Object.entries(model.inputs).map(([name, spec]) => {
      const { tensor, source } = makeInput(device, spec, size, photo, preparation);
      sources.push(source);
      return [name, tensor];
    });
    return Object.fromEntries(made);
  });
  try {
    const inputs = (await readAll(tensors)).map((values, i) => ({ ...values, source: sources[i] }));
    const sizes = inputs.map(({ shape }) => shape).join(';');
    const run = { inputs, compiled: !knownSizes.has(sizes), ...(await timeRun(model, tensors, signal)) };
    knownSizes.add(sizes);
    return { ...run, ...(await more(model, tensors)) };
  } finally {
    disposeAll(tensors);
  }
}

export function runModel(device: Device, trial: Trial, signal: AbortSignal): Promise<Run> {
  return runThen(device, trial, signal, async () => ({}));
}

/** Its `milliseconds` are those of a steady run. */
export function profileModel(device: Device, trial: Trial, signal: AbortSignal): Promise<Profile> {
  return runThen(device, trial, signal, async (model, inputs) => ({
    milliseconds: await steadyTime(() => timeRun(model, inputs, signal)),
    steps: await model.profile(inputs, { signal }),
  }));
}
