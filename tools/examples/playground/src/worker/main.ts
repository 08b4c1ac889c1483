// Owns the devices, so that loading, compiling and the reference backend never hold up the page.
import { inspectOnnx, type OnnxInfo } from '@visionops/onnx';
import { expose, transfer } from 'comlink';
import { crop, type Image } from '../../../src/demo/image.js';
import type { Settings } from '../settings.js';
import { type Measurement, measure, verify } from './benchmark.js';
import { type BackendName, deviceFor, liveTensors, statusOf } from './devices.js';
import { LAYERS, type LayerName } from './layers.js';
import { closeModel, type Profile, profileModel, type Run, runModel, type Trial } from './model.js';
import { type Rendering, SCENES, type SceneName } from './scenes.js';
import { ocrFiles, readText, type TimedLines } from './text.js';

/** What the page can ask of the worker. */
export type Engine = typeof engine;

const warmedUp = new Set<`${BackendName} ${SceneName}`>();
let stopper = new AbortController();

function withoutCopies<Result extends Run>(result: Result): Result {
  return transfer(
    result,
    [...result.inputs, ...result.outputs].map(({ numbers }) => numbers.buffer),
  );
}

const engine = {
  statusOf,
  liveTensors,
  closeModel,
  layerNames: (): LayerName[] => Object.keys(LAYERS) as LayerName[],
  inspect: async (file: File): Promise<OnnxInfo> => inspectOnnx(await file.arrayBuffer()),

  async render(backend: BackendName, name: SceneName, photo: Image, settings: Settings): Promise<Rendering> {
    const device = await deviceFor(backend);
    if (!warmedUp.has(`${backend} ${name}`)) {
      // Shaders do not depend on the image's size, so a corner keeps compiling out of the first time shown.
      await SCENES[name](device, crop(photo, { left: 0, top: 0, width: 8, height: 8 }), settings);
      warmedUp.add(`${backend} ${name}`);
    }
    return SCENES[name](device, photo, settings);
  },

  async benchmark(backend: BackendName, name: LayerName, side: number): Promise<Measurement> {
    const device = await deviceFor(backend);
    if (backend !== 'reference') await verify(device, name);
    return measure(device, name, side);
  },

  async runModel(backend: BackendName, trial: Trial): Promise<Run> {
    const { signal } = stopper;
    return withoutCopies(await runModel(await deviceFor(backend), trial, signal));
  },

  async profileModel(backend: BackendName, trial: Trial): Promise<Profile> {
    const { signal } = stopper;
    return withoutCopies(await profileModel(await deviceFor(backend), trial, signal));
  },

  /** Makes a run or a profile that has begun reject with an `AbortError`. */
  stopModel(): void {
    stopper.abort();
    stopper = new AbortController();
  },

  async downloadTextModels(): Promise<void> {
    await ocrFiles();
  },

  readText: async (backend: BackendName, photo: Image): Promise<TimedLines> =>
    readText(await deviceFor(backend), photo),
};

expose(engine);
