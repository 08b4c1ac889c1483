import type {
  ImagePreference,
  ImageRegion,
  Kernel,
  OperatorIdentity,
  Replay,
  Sequence,
} from '@visionops/core/plugin';
import { WebGpuBackend } from './backend.js';
import type { Pipeline } from './dispatch.js';
import { withErrorScope } from './error-scope.js';
import { importImage } from './import-image.js';
import type { ShaderRunner } from './kernel.js';
import type { DeviceBuffer } from './pool.js';
import { planReplay } from './replay.js';

/** The backend with its kernels, and with what `compile` and `fromPixels` ask for. A small bundle has none of that. */
export class ModelBackend extends WebGpuBackend {
  /** Channels load as vectors there. A convolution addresses each of its images by that one's own strides. */
  readonly images: ImagePreference = { layout: 'NHWC', mixed: true };
  readonly #kernels: readonly Kernel<unknown, DeviceBuffer>[];
  /** Of the sequences that have been planned since `prepareSequences`. */
  readonly #wanted = new Set<Pipeline>();
  #compiling: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice, ownsDevice: boolean, kernels: readonly Kernel[]) {
    super(device, ownsDevice);
    this.#kernels = kernels as readonly Kernel<unknown, DeviceBuffer>[];
  }

  override kernelFor({ id }: OperatorIdentity): Kernel<unknown, DeviceBuffer> | undefined {
    return this.#kernels.find(({ op }) => op === id);
  }

  importImage(image: object, region: ImageRegion, rowBytes: number): DeviceBuffer {
    return importImage(this, image, region, rowBytes);
  }

  planSequence(sequence: Sequence): Replay<DeviceBuffer> {
    const replay = planReplay(this, sequence);
    for (const pipeline of this.#wanted) if (pipeline.compiled) this.#wanted.delete(pipeline);
    for (const { run } of sequence.steps) {
      // A user's own kernel has none.
      for (const { pipeline } of (run as Partial<ShaderRunner>).dispatches ?? [])
        if (!pipeline.compiled) this.#wanted.add(pipeline);
    }
    return replay;
  }

  async prepareSequences(): Promise<void> {
    const all = [...this.#wanted]
      .filter(({ compiled }) => !compiled)
      .map((pipeline) => this.#compile(pipeline));
    this.#wanted.clear();
    this.#compiling = Promise.all([this.#compiling, ...all]).then(() => {});
    await this.#compiling;
  }

  /** A pipeline that fails is compiled again by its first run, whose results then carry the error. */
  async #compile(pipeline: Pipeline): Promise<void> {
    const { device } = this;
    const [pending, scope] = withErrorScope(device, () =>
      device.createComputePipelineAsync(pipeline.describe()),
    );
    const compiled = await pending.catch(() => undefined);
    if (compiled) pipeline.compiled ??= [compiled, scope];
  }
}
