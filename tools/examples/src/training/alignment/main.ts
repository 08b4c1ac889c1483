// Learns the offsets that move one frame onto another, and compares them with the true motion.
import { randomLcg } from 'd3-random';
import { formatSize, type Image } from '../../demo/image.js';
import { PANEL, type Panel } from '../../demo/picture.js';
import { runCommand } from '../command.js';
import { CAT, loadPhoto, psnr } from '../images.js';
import { rasterise } from '../plot.js';
import { align, initialGrids, train as trainGrids } from './model.js';
import { displace, type Field, meanDistance, NOISE, randomMotion } from './motion.js';

const STEPS = 200;
const ARROW_GAP = 20;
const ARROW_GAIN = 2.5;
const DIFFERENCE_GAIN = 4;

async function arrows({ width, height, offsets }: Field, colour: string): Promise<Panel['rows']> {
  const scale = PANEL.height / height;
  const paths: string[] = [];
  for (let row = ARROW_GAP / 2; row < height; row += ARROW_GAP) {
    for (let column = ARROW_GAP * 0.75; column < width; column += ARROW_GAP) {
      const [y, x] = offsets.subarray(2 * (row * width + column));
      const place = `translate(${scale * column} ${scale * row}) rotate(${(Math.atan2(y, x) * 180) / Math.PI})`;
      const length = ARROW_GAIN * scale * Math.hypot(x, y);
      paths.push(`<path d="M0 0H${length}m-3.5 -2.2l3.5 2.2l-3.5 2.2" transform="${place}"/>`);
    }
  }
  return [
    [{ image: await rasterise([`<g fill="none" stroke="${colour}" stroke-width="1.2">`, ...paths, '</g>']) }],
  ];
}

function difference(a: Image, b: Image): Panel['rows'] {
  const pixels = a.pixels.map((level, i) => DIFFERENCE_GAIN * Math.abs(level - b.pixels[i]));
  return [[{ image: { ...a, pixels } }]];
}

await runCommand('alignment', STEPS, async ({ device, seed, train }) => {
  const random = randomLcg(seed);
  const first = await loadPhoto(CAT);
  const truth = randomMotion(first, random);
  const second = displace(first, truth, random);

  const grids = initialGrids(device, first);
  const loss = await train('Mean squared error', (schedule) => trainGrids(grids, first, second, schedule));
  const { field, aligned } = await align(device, grids, first);

  const [motion, error] = [meanDistance(truth), meanDistance(truth, field)].map(
    (mean) => `${mean.toFixed(2)} px`,
  );
  const [before, after] = [first, aligned].map((image) => `${psnr(image, second).toFixed(2)} dB`);
  console.log(`Mean motion ${motion}, mean error of the learnt offsets ${error}`);
  console.log(`PSNR between the frames: ${before} before, ${after} after`);

  const panels: Panel[] = [
    {
      title: 'second frame',
      note: formatSize(second),
      caption: `The first after a pan, a whirl and a bulge, with noise of ${NOISE} levels.`,
      rows: [[{ image: second }]],
    },
    {
      title: 'difference before',
      note: before,
      caption: `Between the two frames, ${DIFFERENCE_GAIN} times as bright.`,
      rows: difference(first, second),
    },
    {
      title: 'true offsets',
      note: `mean length ${motion}`,
      caption: `Where each pixel came from. Arrows are ${ARROW_GAIN} times as long.`,
      rows: await arrows(truth, '#4cc9f0'),
    },
    loss,
    {
      title: 'difference after',
      note: after,
      caption: 'With the first frame moved by deformableConv2d.',
      rows: difference(aligned, second),
    },
    {
      title: 'learnt offsets',
      note: `mean error ${error}`,
      caption: 'Found from the two frames alone.',
      rows: await arrows(field, '#7ee2a8'),
    },
  ];
  return { panels, credit: `Photo: ${CAT.credit}` };
});
