// Trains on one photograph, saves and reloads the weights, and tests them on others.
import { readFile } from 'node:fs/promises';
import { loadSafetensors, saveSafetensors } from '@visionops/io';
import { randomLcg } from 'd3-random';
import { boxAround, crop, formatSize, type Image } from '../../demo/image.js';
import { PANEL, type Panel } from '../../demo/picture.js';
import { runCommand } from '../command.js';
import { ASTRONAUT, CAT, COFFEE, CREDITS, loadPhoto, psnr, transform } from '../images.js';
import { bicubic, halve, initialWeights, train as trainNetwork, upscale } from './network.js';

const STEPS = 1000;
const ZOOM = 4;

const decibels = (image: Image, truth: Image): string => `${psnr(image, truth).toFixed(2)} dB`;

await runCommand('super-resolution', STEPS, async ({ device, seed, train, write }) => {
  const seen = await loadPhoto(COFFEE);
  const random = randomLcg(seed);
  const trained = initialWeights(device, random);
  const loss = await train('Mean squared error', (schedule) => trainNetwork(trained, seen, random, schedule));

  const path = await write('.safetensors', await saveSafetensors(trained));
  const weights = loadSafetensors(device, await readFile(path), { dtype: 'float32' });

  const test = async (photo: typeof CAT): Promise<Image[]> => {
    const original = await loadPhoto(photo);
    const small = await halve(device, original);
    const [soft, sharp] = await Promise.all(
      [true, false].map((antialias) => transform(device, small, (x) => bicubic(x, 2, antialias))),
    );
    const restored = await upscale(device, weights, small);
    console.log(`PSNR on ${photo.file}, ${photo.role}:
  bicubic as in Pillow   ${decibels(soft, original)}
  bicubic as in PyTorch  ${decibels(sharp, original)}
  network                ${decibels(restored, original)}`);
    return [original, small, soft, sharp, restored];
  };
  await test(CAT);
  const [unseen, small, soft, sharp, restored] = await test(ASTRONAUT);
  const score = (image: Image): string => decibels(image, unseen);

  const box = boxAround(unseen, [0.33, 0.755], { width: PANEL.width / ZOOM, height: PANEL.height / ZOOM });
  const detail = (image: Image): Panel['rows'] => [[{ image: crop(image, box) }]];
  const panels: Panel[] = [
    {
      title: 'trained on',
      note: formatSize(seen),
      caption: 'Random patches, turned and mirrored, from half their size.',
      rows: [[{ image: seen }]],
    },
    loss,
    {
      title: 'tested on',
      note: `${formatSize(small)} to ${formatSize(unseen)}`,
      caption: 'PSNR is of the whole photograph. The white box is shown below.',
      rows: [[{ image: unseen, outlines: [{ box, colour: 'white' }] }]],
    },
    {
      title: 'bicubic',
      note: score(sharp),
      caption: `As in PyTorch. Pillow's gives ${score(soft)}.`,
      rows: detail(sharp),
    },
    {
      title: 'network',
      note: score(restored),
      caption: 'Four conv2d and a conv2dTranspose, read from safetensors.',
      rows: detail(restored),
    },
    { title: 'original', note: '', caption: 'What both try to restore.', rows: detail(unseen) },
  ];
  return { panels, credit: CREDITS };
});
