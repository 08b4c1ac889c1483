// What the commands share: arguments, the device, the progress bar and the picture.
import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createDevice, type Device } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { Presets, SingleBar } from 'cli-progress';
import { runMain, userPath } from '../command.js';
import { type Panel, type Picture, renderPicture } from '../demo/picture.js';
import { wholeNumber } from '../flags.js';
import type { Schedule } from './fit.js';
import { lossPanel } from './plot.js';

export interface Run {
  readonly device: Device;
  readonly seed: number;
  /** Runs `training` under a progress bar, and plots the values of the `loss` that it returns. */
  train(loss: string, training: (schedule: Schedule) => Promise<number[]>): Promise<Panel>;
  /** Writes a file named after the example, and returns its path. */
  write(extension: string, bytes: Uint8Array): Promise<string>;
}

type Example = (run: Run) => Promise<Omit<Picture, 'subtitle'>>;

const DEFAULT_FOLDER = fileURLToPath(new URL('../../../../out', import.meta.url));
const MAX_STEPS = 100_000;

/** Runs `example` as the command `npm run name`. */
export function runCommand(name: string, steps: number, example: Example): Promise<void> {
  return runMain(name, async () => {
    const { values } = parseArgs({
      options: {
        steps: { type: 'string', default: String(steps) },
        seed: { type: 'string', default: '1' },
        out: { type: 'string', default: DEFAULT_FOLDER },
        help: { type: 'boolean', short: 'h' },
      },
    });
    if (values.help)
      return console.log(`Usage: npm run ${name} -- [--steps ${steps}] [--seed 1] [--out folder]`);
    const count = wholeNumber('--steps', values.steps, MAX_STEPS);
    const seed = wholeNumber('--seed', values.seed, 2 ** 32 - 1);
    const folder = userPath(values.out);
    await mkdir(folder, { recursive: true });

    const device = await createDevice(cpuNative());
    const backend = `${device.backend}, ${device.info.isa}, threads: ${device.info.threads}`;
    console.log(`Backend: ${backend}`);
    const write = async (extension: string, bytes: Uint8Array): Promise<string> => {
      const path = resolve(folder, name + extension);
      await writeFile(path, bytes);
      console.log(`Wrote ${path}`);
      return path;
    };
    const train: Run['train'] = (loss, training) => withBar(loss, { device, steps: count }, training);
    const picture = await example({ device, seed, write, train });
    await write('.png', await renderPicture({ ...picture, subtitle: `${name} · ${backend} · seed ${seed}` }));
  });
}

async function withBar(
  name: string,
  { device, steps }: Schedule,
  training: (schedule: Schedule) => Promise<number[]>,
): Promise<Panel> {
  const format = '{bar} step {value}/{total} · loss {loss} · {duration} s';
  const bar = new SingleBar({ format, noTTYOutput: true, notTTYSchedule: 5000 }, Presets.shades_classic);
  bar.start(steps, 0, { loss: '-' });
  const onStep = (step: number, loss: number): void => bar.update(step, { loss: loss.toExponential(2) });
  const losses = await training({ device, steps, onStep }).finally(() => bar.stop());
  return lossPanel(name, losses);
}
