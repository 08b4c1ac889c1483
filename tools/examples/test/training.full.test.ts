/** The training commands in a short, seeded form, and the baseline that one of them must beat. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDevice } from '@visionops/core';
import { inspectSafetensors } from '@visionops/io';
import { mseLoss } from '@visionops/train';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { fit } from '../src/training/fit.js';
import { transform } from '../src/training/images.js';
import { bicubic, halve } from '../src/training/super-resolution/network.js';
import { runSource, runTranspiled } from './commands.js';
import { paint, pixelAt, scratchFolder } from './support.js';

const folder = scratchFolder();

/** Trains, checks the progress bar and the picture, and returns the printed numbers that have a unit. */
async function train(
  example: string,
  steps: number,
  out: string,
  { seed = 1, run = runTranspiled } = {},
): Promise<number[]> {
  const args = ['--steps', `${steps}`, '--seed', `${seed}`, '--out', out];
  const { status, stdout, stderr } = run(`training/${example}`, folder, args);
  expect(status, stderr).toBe(0);
  expect(stderr).toContain(`step ${steps}/${steps}`);
  const picture = sharp(join(folder, out, `${example}.png`));
  expect(await picture.metadata()).toMatchObject({ format: 'png', width: 1452 });
  return [...stdout.matchAll(/([\d.]+) (?:dB|px|of)/g)].map(([, number]) => Number(number));
}

const weightsIn = (out: string) => readFileSync(join(folder, out, 'super-resolution.safetensors'));

test('the reloaded network beats both bicubics on the photographs that it never saw', async () => {
  const scores = await train('super-resolution', 150, 'new/folder');
  expect(scores).toHaveLength(6);
  for (const [pillow, pytorch, network] of [scores.slice(0, 3), scores.slice(3)])
    expect(network).toBeGreaterThan(Math.max(pillow, pytorch) + 0.2);
  expect(inspectSafetensors(weightsIn('new/folder')).tensors['up.weight'].shape).toEqual([32, 3, 4, 4]);
});

test("the baseline gives Pillow's and PyTorch's levels", async () => {
  const device = await createDevice();
  const stripes = (levels: number[]) => paint(levels.length, 2, (x) => [levels[x], 0, 0]);
  const reds = (image) => Array.from({ length: image.width }, (_, x) => pixelAt(image, x, 0)[0]);
  const detail = [10, 200, 90, 31];
  const framed = stripes([50, 50, 50, 50, ...detail, 50, 50, 50, 50]);

  // From Image.resize(size, BICUBIC) and interpolate(mode='bicubic').
  expect(reds(await halve(device, framed)).slice(1, 5)).toEqual([40, 103, 78, 45]);
  const soft = await transform(device, framed, (x) => bicubic(x, 2, true));
  expect(reds(soft).slice(8, 16)).toEqual([5, 48, 168, 192, 121, 70, 39, 31]);
  const crisp = await transform(device, stripes(detail), (x) => bicubic(x, 2, false));
  expect(reds(crisp).slice(0, 6)).toEqual([0, 57, 169, 197, 128, 65]);
});

test('a seed gives the same weights, bit for bit, and another seed others', async () => {
  for (const [out, seed] of Object.entries({ a: 7, b: 7, c: 8 }))
    await train('super-resolution', 1, out, { seed });
  expect(weightsIn('a').equals(weightsIn('b'))).toBe(true);
  expect(weightsIn('a').equals(weightsIn('c'))).toBe(false);
});

test('the learnt offsets are the true motion, and align the frames', async () => {
  const [motion, error, before, after] = await train('alignment', 100, 'aligned');
  expect(error).toBeLessThan(motion / 10);
  expect(after).toBeGreaterThan(before + 10);
});

test('an imported model that takes the fine-tuned weights tells sharp tiles from blurred ones', async () => {
  const [, , before, after] = await train('fine-tune', 100, 'tuned', { run: runSource });
  // Of 128, where guessing gives 64 with a deviation of 6.
  expect(before).toBeLessThan(80);
  expect(after).toBeGreaterThan(85);
});

test.each([
  [['--steps', '0'], "--steps must be a whole number from 1 to 100000, got '0'"],
  [['--seed', '1.5'], "--seed must be a whole number from 1 to 4294967295, got '1.5'"],
  [['--step', '5'], "Unknown option '--step'"],
])('%j is refused in one line', (args, words) => {
  const { status, stderr } = runTranspiled('training/alignment', folder, ['--out', 'refused', ...args]);
  expect({ status, lines: stderr.trim().split('\n') }).toEqual({
    status: 1,
    lines: [expect.stringContaining(`alignment: ${words}`)],
  });
  expect(existsSync(join(folder, 'refused'))).toBe(false);
});

test('fit finds a least-squares answer, and leaves no tensor behind', async () => {
  const device = await createDevice();
  const weight = device.zeros([2]);
  const lossOf = ({ weight }) => mseLoss(weight, device.tensor([0.5, -0.25], [2]));
  const losses = await fit({ weight }, lossOf, 0.05, { device, steps: 200 });
  expect(losses[0]).toBe((0.5 ** 2 + 0.25 ** 2) / 2);
  expect([...(await weight.read())]).toEqual([expect.closeTo(0.5, 3), expect.closeTo(-0.25, 3)]);
  expect(device.memory().tensors).toBe(1);
});
