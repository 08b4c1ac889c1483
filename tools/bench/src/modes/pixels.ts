import type { Device } from '@visionops/core';
import { type FromPixelsOptions, fromPixels, type Pixels, toPixels } from '@visionops/io';
import { openDevice } from '../contenders/ours.js';
import { describeDevice } from '../device.js';
import { describeMachine } from '../machine.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report } from '../report/report.js';
import type { Settings } from '../settings.js';
import { median } from '../statistics.js';
import { race, timeCalls } from '../timing.js';

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
const PICTURES = { '1080p': [1920, 1080], '24 megapixels': [6000, 4000] } as const;

const RESIZES: Readonly<Record<string, FromPixelsOptions>> = {
  'to 224x224': { size: 224 },
  'to 224x224, cut from 256': { size: 224, fit: { shorterSide: 256 } },
  "to 224x224, like 'pillow'": { size: 224, like: 'pillow' },
  'to a 640x640 letterbox': { size: 640, fit: 'letterbox' },
  'at its own size': {},
};

interface Outcome {
  readonly picture: string;
  readonly call: string;
  /** Until the device has finished. */
  readonly milliseconds: number;
  /** Of those, how long the event loop was busy. */
  readonly blocked: number;
}

async function measure(
  call: () => Promise<unknown>,
  rounds: number,
): Promise<Omit<Outcome, 'picture' | 'call'>> {
  // The first call plans, and the event loop counts its time only once it has turned.
  await call();
  const [milliseconds] = await race([{ time: (duration) => timeCalls(call, duration) }], rounds);
  const busy: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const before = performance.eventLoopUtilization();
    await call();
    busy.push(performance.eventLoopUtilization(before).active);
  }
  return { milliseconds, blocked: median(busy) };
}

async function measureAll(
  device: Device,
  picture: keyof typeof PICTURES,
  rounds: number,
): Promise<Outcome[]> {
  const [width, height] = PICTURES[picture];
  const data = new Uint8Array(4 * width * height).map((_, i) => i * 7);
  const image: Pixels = { data, width, height };
  const x = fromPixels(device, image, IMAGENET);
  const finished = (make: () => { dispose(): void }) => (): Promise<void> => {
    make().dispose();
    return device.idle();
  };
  const calls: Record<string, () => Promise<unknown>> = {
    'the upload alone': finished(() => device.tensor(data, [data.length])),
  };
  for (const [name, options] of Object.entries(RESIZES))
    calls[`fromPixels ${name}`] = finished(() => fromPixels(device, image, { ...IMAGENET, ...options }));
  calls.toPixels = (): Promise<unknown> => toPixels(x, IMAGENET);

  const outcomes: Outcome[] = [];
  for (const [name, call] of Object.entries(calls))
    outcomes.push({ picture, call: name, ...(await measure(call, rounds)) });
  x.dispose();
  return outcomes;
}

/** From an RGBA picture to a normalised tensor and back, ours alone. */
export async function benchPixels({ threads, rounds }: Settings): Promise<Report> {
  const device = await openDevice(threads);
  const pictures = Object.keys(PICTURES) as (keyof typeof PICTURES)[];
  const outcomes = (
    await withProgress(pictures, String, (picture) => measureAll(device, picture, rounds))
  ).flat();
  const rows = outcomes.map(({ picture, call, milliseconds, blocked }) => ({
    picture,
    call,
    'until done': figure(milliseconds),
    'on the calling thread': figure(blocked),
  }));
  return {
    context: [`${describeMachine(threads)}; float32, medians of ${rounds} rounds`, describeDevice(device)],
    tables: [{ title: 'RGBA bytes to a normalised NCHW tensor, and back (ms)', rows }],
    measurements: outcomes,
    failures: [],
  };
}
