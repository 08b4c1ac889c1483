// Starts a server in a process of its own, keeps it busy, and checks every answer.
import { fork } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import sharp from 'sharp';
import { CHANNELS } from '../demo/image.js';
import { upscale } from '../demo/upscale.js';
import type { Stats } from './server.js';

export interface Load {
  readonly clients: number;
  /** Of the largest image. */
  readonly side: number;
  /** Asked before each request, with the number that have been answered with an image. */
  isOver(answered: number): boolean;
}

export interface Report {
  readonly right: number;
  readonly wrong: number;
  readonly refused: number;
  /** Before the first request, after each answer, and at the end. */
  readonly stats: readonly Stats[];
}

interface Sample {
  readonly file: Buffer;
  readonly expected: Uint8ClampedArray;
}

const SAMPLES = 12;
const PAUSE_WHEN_REFUSED_MS = 50;

/** The photo at many sizes, each with what the demo makes of it on an idle device with one thread. */
async function makeSamples(side: number): Promise<Sample[]> {
  const photo = await readFile(new URL('../../photos/chelsea.png', import.meta.url));
  const device = await createDevice(cpuNative({ threads: 1 }));
  const samples: Sample[] = [];
  for (let i = 1; i <= SAMPLES; i++) {
    // 5 is coprime to the count, so both sides take every size once, and the last image is the largest.
    const [width, height] = [i, (5 * i) % SAMPLES || SAMPLES].map((share) =>
      Math.ceil((side * share) / SAMPLES),
    );
    const pixels = await sharp(photo).resize(width, height).removeAlpha().raw().toBuffer();
    const { images } = await upscale(device, { width, height, pixels: new Uint8ClampedArray(pixels) });
    const file = await sharp(pixels, { raw: { width, height, channels: CHANNELS } })
      .png()
      .toBuffer();
    samples.push({ file, expected: images[0].pixels });
  }
  await device.close();
  return samples;
}

async function loadAt(url: string, samples: readonly Sample[], { clients, isOver }: Load): Promise<Report> {
  const counts = { right: 0, wrong: 0, refused: 0 };
  const stats: Stats[] = [];
  const look = async (): Promise<number> => stats.push((await (await fetch(`${url}/stats`)).json()) as Stats);

  async function client(first: number): Promise<void> {
    for (let turn = first; !isOver(counts.right + counts.wrong); turn++) {
      const { file, expected } = samples[turn % samples.length];
      const response = await fetch(`${url}/upscale`, { method: 'POST', body: file });
      const body = Buffer.from(await response.arrayBuffer());
      if (response.status === 503) {
        counts.refused++;
        await sleep(PAUSE_WHEN_REFUSED_MS);
        continue;
      }
      const isRight =
        response.ok && (await sharp(body).raw().toBuffer()).equals(new Uint8Array(expected.buffer));
      counts[isRight ? 'right' : 'wrong']++;
      await look();
    }
  }

  await look();
  await Promise.all(Array.from({ length: clients }, (_, i) => client(i)));
  await look();
  return { ...counts, stats };
}

export async function runLoad(load: Load): Promise<Report> {
  const samples = await makeSamples(load.side);
  const server = fork(new URL('main.ts', import.meta.url), ['--port', '0'], {
    execArgv: ['--import', 'tsx'],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  try {
    const url = await new Promise<string>((resolve, reject) => {
      server.once('message', resolve).once('exit', () => reject(new Error('the server did not start')));
    });
    return await loadAt(url, samples, load);
  } finally {
    server.kill();
  }
}

/** The server's largest resident size in each quarter of a run, in MiB. */
export function residentByQuarter({ stats }: Report): number[] {
  return [0, 1, 2, 3].map((quarter) => {
    const part = stats.slice((quarter * stats.length) / 4, ((quarter + 1) * stats.length) / 4);
    return Math.round(part.reduce((most, { residentBytes }) => Math.max(most, residentBytes), 0) / 2 ** 20);
  });
}
