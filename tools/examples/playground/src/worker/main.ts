// Owns the device. The reference backend computes on the calling thread, which must not be the page's.
import { createDevice, type Device } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { expose } from 'comlink';
import { crop, type Image } from '../../../src/demo/image.js';
import type { Settings } from '../settings.js';
import { type Measurement, measure, verify } from './benchmark.js';
import { LAYERS, type LayerName } from './layers.js';
import { SCENES, type SceneName, type View } from './scenes.js';

/** What the operators run on. */
export interface Backend {
  readonly name: string;
  readonly kind: 'gpu' | 'software' | 'reference';
  /** The adapter's name, or why there is none. */
  readonly detail: string;
}

/** What the page can ask of the worker. */
export type Engine = typeof engine;

/** The side of the benchmark's feature maps. A GPU's would take a CPU minutes. */
const BENCHMARK_SIDE: Record<Backend['kind'], number> = { gpu: 128, software: 16, reference: 16 };

async function start(): Promise<{ device: Device; backend: Backend }> {
  try {
    const device = await createDevice(webgpu());
    const kind = device.info.software ? 'software' : 'gpu';
    return { device, backend: { name: device.backend, kind, detail: String(device.info.adapter) } };
  } catch (error) {
    const device = await createDevice();
    const detail = (error as Error).message.replace(/^.*?webgpu: /, '');
    return { device, backend: { name: device.backend, kind: 'reference', detail } };
  }
}

// Not awaited here: messages that arrive before `expose` would be lost.
const started = start();
const compiled = new Set<SceneName>();

const engine = {
  backend: async (): Promise<Backend> => (await started).backend,
  liveTensors: async (): Promise<number> => (await started).device.memory().tensors,
  layerNames: (): LayerName[] => Object.keys(LAYERS) as LayerName[],

  async render(name: SceneName, photo: Image, settings: Settings): Promise<View> {
    const { device } = await started;
    if (!compiled.has(name)) {
      // Shaders do not depend on the image's size, so a corner keeps compiling out of the first time shown.
      await SCENES[name](device, crop(photo, { left: 0, top: 0, width: 8, height: 8 }), settings);
      compiled.add(name);
    }
    return SCENES[name](device, photo, settings);
  },

  async benchmark(name: LayerName): Promise<Measurement> {
    const { device, backend } = await started;
    if (backend.kind !== 'reference') await verify(device, name);
    return measure(device, name, BENCHMARK_SIDE[backend.kind]);
  },
};

expose(engine);
