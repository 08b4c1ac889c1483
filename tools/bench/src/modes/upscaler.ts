import type { Tensor } from '@visionops/core';
import { createUpscaler, loadUpscalerWeights, upscalerModelPath } from '@visionops/examples/upscaler';
import { disagreement } from '../agreement.js';
import type { Call } from '../contenders/calls.js';
import type { Runner } from '../contenders/contender.js';
import { kerasGraph } from '../contenders/keras-graph.js';
import { onnxruntime } from '../contenders/onnxruntime.js';
import { deviceRunner, OURS, openDevice, WITH_TRANSFER } from '../contenders/ours.js';
import { Worker } from '../contenders/worker.js';
import { describeDevice, upload } from '../device.js';
import type { HostTensor } from '../host-tensor.js';
import { installNodePeer } from '../install.js';
import { Random } from '../layers/inputs.js';
import { describeMachine } from '../machine.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report, times } from '../report/report.js';
import type { Settings } from '../settings.js';
import { race } from '../timing.js';

const IMAGE_SIZES = [128, 256];
/** tfjs-node is faster than wasm, but downloads libtensorflow from outside npm as it installs. */
const TFJS_PACKAGES = ['core', 'layers', 'backend-wasm'].map((name) => `@tensorflow/tfjs-${name}@4.22`);

type Network = (image: HostTensor) => Runner | Promise<Runner>;

interface Outcome {
  readonly size: number;
  readonly contender: string;
  readonly milliseconds: number;
  /** This time over ours. */
  readonly ratio: number;
  readonly difference: string | undefined;
}

/** The first network is ours. */
async function compare(
  networks: Readonly<Record<string, Network>>,
  size: number,
  rounds: number,
): Promise<Outcome[]> {
  const image = new Random().uniform([1, size, size, 3], 0, 255);
  const runners = await Promise.all(Object.values(networks).map((load) => load(image)));
  const results = await Promise.all(runners.map((runner) => runner.results()));
  const medians = await race(runners, rounds);
  await Promise.all(runners.map((runner) => runner.dispose()));
  return Object.keys(networks).map((contender, i) => ({
    size,
    contender,
    milliseconds: medians[i],
    ratio: medians[i] / medians[0],
    difference: disagreement(results[i], results[0]),
  }));
}

/** The demo's whole 2x upscaler, beside the peers that run networks in Node. */
export async function benchUpscaler({ threads, isa, peers, rounds }: Settings): Promise<Report> {
  const device = await openDevice(threads);
  const weights = await loadUpscalerWeights();
  const upscaler = createUpscaler(device, weights);
  const call: Call = ({ x }) => ({ y: upscaler.upscale(x as Tensor<'float32'>) });
  const networks: Record<string, Network> = {
    [OURS]: (x) => deviceRunner(device, call, upload(device, { x })),
    [WITH_TRANSFER]: (x) => deviceRunner(device, call, upload(device, { x }), { transferred: { x } }),
  };
  const descriptions = [describeDevice(device)];
  if (peers.includes('onnxruntime')) {
    const peer = await onnxruntime(threads, isa);
    networks.onnxruntime = (image) => peer.load(kerasGraph(upscalerModelPath(), weights, image), 'NHWC');
    descriptions.push(peer.description);
  }
  if (peers.includes('tfjs')) {
    const worker = Worker.node('tfjs.ts', threads, installNodePeer('tfjs', TFJS_PACKAGES));
    networks['TensorFlow.js'] = (image) => worker.load({ modelPath: upscalerModelPath(), image });
    descriptions.push(await worker.ask('describe'));
  }
  const label = (size: number): string => `${size}x${size}`;
  const outcomes = (await withProgress(IMAGE_SIZES, label, (size) => compare(networks, size, rounds))).flat();
  const rows = outcomes.map(({ size, contender, milliseconds, ratio, difference }) => ({
    input: label(size),
    contender,
    'median ms': figure(milliseconds),
    'time over ours': times(ratio),
    result: contender === OURS ? undefined : (difference ?? 'agrees'),
  }));
  return {
    context: [`${describeMachine(threads)}; float32, medians of ${rounds} rounds`, descriptions.join('; ')],
    tables: [{ title: 'The 2x upscaler, whole', rows }],
    measurements: outcomes,
    failures: outcomes.flatMap(({ size, contender, difference }) =>
      difference ? `upscaler at ${label(size)}: ${contender} disagrees with ours: ${difference}` : [],
    ),
  };
}
