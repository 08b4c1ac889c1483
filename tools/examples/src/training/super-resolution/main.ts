// Trains on one photograph, saves and reloads the weights, and tests them on another.
import { readFile } from 'node:fs/promises';
import { loadSafetensors, saveSafetensors } from '@visionops/io';
import { randomLcg } from 'd3-random';
import { boxAround, crop, formatSize, type Image } from '../../demo/image.js';
import { PANEL, type Panel } from '../../demo/picture.js';
import { runCommand } from '../command.js';
import { CAT, COFFEE, loadPhoto, psnr } from '../images.js';
import { bicubic, halve, SHARPNESS } from './bicubic.js';
import { initialWeights, train as trainNetwork, upscale } from './network.js';

const STEPS = 1000;
const ZOOM = 4;

await runCommand('super-resolution', STEPS, async ({ device, seed, train, write }) => {
  const [seen, unseen] = await Promise.all([COFFEE, CAT].map(loadPhoto));
  const random = randomLcg(seed);
  const trained = initialWeights(device, random);
  const loss = await train((schedule) => trainNetwork(device, trained, seen, random, schedule));

  const path = await write('.safetensors', await saveSafetensors(trained));
  const weights = loadSafetensors(device, await readFile(path), { dtype: 'float32' });

  const small = await halve(device, unseen);
  const soft = await bicubic(device, small, SHARPNESS.pillow);
  const sharp = await bicubic(device, small, SHARPNESS.pytorch);
  const restored = await upscale(device, weights, small);
  const score = (image: Image): string => `${psnr(image, unseen).toFixed(2)} dB`;
  console.log(`PSNR on ${CAT.file}, which training never saw:
  bicubic as in Pillow   ${score(soft)}
  bicubic as in PyTorch  ${score(sharp)}
  network                ${score(restored)}`);

  const box = boxAround(unseen, [0.37, 0.38], { width: PANEL.width / ZOOM, height: PANEL.height / ZOOM });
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
  return { panels, credit: `Photos: ${COFFEE.credit}, ${CAT.credit}` };
});
