/** How much the resident size grows over calls whose shapes never repeat. Prints one line of JSON. */
import { parseArgs } from 'node:util';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import { createDevice, type Device, type Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { PLUGINS } from '../../conformance/src/plugins.js';

type Floats = Tensor<'float32'>;
type Call = (x: Floats, weight: Floats) => Floats;

/** V8 takes about this long to size its heap. */
const WARM_UP_CALLS = 5000;
const CALLS_PER_READ = 50;

const wholeImage = ({ device }: Floats): Floats => device.tensor([0, 0, 0, 99, 99], [1, 5]);

const CALLS: readonly Call[] = [
  (x, weight) => conv2d(x, weight, { padding: 1, activation: 'relu' }),
  (x, weight) => conv2dBackward({ dy: x, x, weight }, { x: 'new', weight: 'new' }, { padding: 1 }).weight,
  (x, weight) => conv2dTranspose(x, weight, { stride: 2 }),
  (x, weight) => deformableConv2d(x, x.device.zeros(x.shape.with(1, 18)), weight, { padding: 1 }),
  (x) => roiPool(x, wholeImage(x), { outputSize: 3 }),
  (x) => roiAlign(x, wholeImage(x), { outputSize: 3 }),
  (x) => temporalShift(x, { segments: 1 }),
];

/** The periods share no factor, so that an operator meets a shape again only after 124,033 calls. */
function enqueue(device: Device, step: number): Floats {
  const [channels, height, width] = [13, 29, 47].map((period) => 1 + (step % period));
  const x = device.zeros([1, channels, height, width]);
  return CALLS[step % CALLS.length](x, device.zeros([channels, channels, 3, 3]));
}

/** The largest resident size that is seen, in MiB. */
async function runCalls(device: Device, first: number, count: number): Promise<number> {
  let largest = 0;
  for (let step = first; step < first + count; step++) {
    using result = device.scope(() => enqueue(device, step));
    if (step % CALLS_PER_READ > 0) continue;
    await result.read();
    // The reference backend's reads do not let the event loop turn.
    await new Promise(setImmediate);
    largest = Math.max(largest, process.memoryUsage.rss());
  }
  return Math.round(largest / 2 ** 20);
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      backend: { type: 'string', default: 'cpu-native' },
      calls: { type: 'string', default: '25000' },
    },
  });
  const [backend, calls] = [values.backend, Number(values.calls)];
  if (!Object.hasOwn(PLUGINS, backend))
    throw new Error(`--backend must be one of ${Object.keys(PLUGINS).join(', ')}`);
  if (!Number.isInteger(calls) || calls < CALLS_PER_READ)
    throw new Error(`--calls must be a whole number, ${CALLS_PER_READ} or more`);

  const device = await createDevice(PLUGINS[backend]());
  const warmUp = Math.min(WARM_UP_CALLS, calls);
  const warmMiB = await runCalls(device, 0, warmUp);
  const growthMiB = (await runCalls(device, warmUp, calls)) - warmMiB;
  await device.idle();
  console.log(JSON.stringify({ backend, calls, warmMiB, growthMiB, ...device.memory() }));
  await device.close();
}

await main().catch((error: Error) => {
  console.error(`growth: ${error.message}`);
  process.exitCode = 1;
});
