// What the picture shows: which parts of the photo go through which effect, and the words for each.
import type { Device } from '@visionops/core';
import { alignBoxes, poolBoxes, shiftColours, swirl } from './effects.js';
import { boxAround, crop, formatSize, type Image, squareAround } from './image.js';
import { type Outline, PANEL, type Panel, type Tile } from './picture.js';
import type { Result } from './run.js';
import { upscale } from './upscale.js';

const DETAIL_ZOOM = 4;
const SWIRL_RADIANS = 3.5;
const BINS = 20;
const REGIONS = [
  { centre: [0.22, 0.8], share: 0.3, colour: '#4cc9f0' },
  { centre: [0.58, 0.8], share: 0.26, colour: '#ffd60a' },
  { centre: [0.71, 0.44], share: 0.26, colour: '#ff6bcb' },
] as const;
const FRAMES = 5;
const PAN_PER_FRAME = 0.02;

/** Runs every effect on `photo`, and tells `onStep` the time of each as it ends. */
export async function makePanels(
  device: Device,
  photo: Image,
  onStep: (name: string, time: string) => void,
): Promise<Panel[]> {
  async function step(name: string, running: Promise<Result>): Promise<Result & { time: string }> {
    const result = await running;
    const time = `${result.milliseconds.toFixed(1)} ms`;
    onStep(name, time);
    return { ...result, time };
  }

  const detailSize = { width: PANEL.width / DETAIL_ZOOM, height: PANEL.height / DETAIL_ZOOM };
  const detailBox = boxAround(photo, [0.37, 0.38], detailSize);
  const detail = crop(photo, detailBox);
  const outlines: Outline[] = REGIONS.map(({ centre, share, colour }) => ({
    box: squareAround(photo, centre, share),
    colour,
  }));
  const boxes = outlines.map(({ box }) => box);
  const clip = Array.from({ length: FRAMES }, (_, frame) =>
    crop(photo, squareAround(photo, [0.35 + frame * PAN_PER_FRAME, 0.42], 0.55)),
  );

  const upscaled = await step('conv2d + conv2dTranspose', upscale(device, detail));
  const swirled = await step('deformableConv2d', swirl(device, photo, SWIRL_RADIANS));
  const pooled = await step('roiPool', poolBoxes(device, photo, boxes, BINS));
  const aligned = await step('roiAlign', alignBoxes(device, photo, boxes, BINS));
  const shifted = await step('temporalShift', shiftColours(device, clip));

  return [
    {
      title: 'input',
      note: formatSize(photo),
      caption: 'White box: for the upscaler. Coloured boxes: for ROI pooling.',
      rows: [[{ image: photo, outlines: [...outlines, { box: detailBox, colour: 'white' }] }]],
    },
    {
      title: 'input, white box',
      note: formatSize(detail),
      caption: 'Magnified to show its pixels.',
      rows: [[{ image: detail }]],
    },
    {
      title: 'conv2d + conv2dTranspose',
      note: upscaled.time,
      caption: `The white box at ${formatSize(upscaled.images[0])}, by a pretrained 2× upscaler.`,
      rows: [[{ image: upscaled.images[0] }]],
    },
    {
      title: 'deformableConv2d',
      note: swirled.time,
      caption: 'A 1×1 identity kernel whose offsets trace a swirl.',
      rows: [[{ image: swirled.images[0] }]],
    },
    {
      title: 'roiPool, roiAlign',
      note: `${pooled.time}, ${aligned.time}`,
      caption: `Each coloured box in ${BINS}×${BINS} bins: their maxima, and their means.`,
      rows: [regionTiles(pooled, 'roiPool'), regionTiles(aligned, 'roiAlign')],
    },
    {
      title: 'temporalShift',
      note: shifted.time,
      caption: 'A pan: red comes from the previous frame, green from the next.',
      rows: [innerFrameTiles(clip, 'frame'), innerFrameTiles(shifted.images, 'shifted')],
    },
  ];
}

function regionTiles({ images }: Result, tag: string): Tile[] {
  return images.map((image, i) => ({
    image,
    tag,
    outlines: [{ box: squareAround(image, [0.5, 0.5], 1), colour: REGIONS[i].colour }],
  }));
}

/** The first and last frames lack a neighbour, so the shift leaves them a colour short. */
function innerFrameTiles(frames: readonly Image[], word: string): Tile[] {
  return frames.map((image, i) => ({ image, tag: `${word} ${i + 1}` })).slice(1, -1);
}
