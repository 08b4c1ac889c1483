// What each card shows for a photo and the settings. The operator calls are the demo's.
import type { Device } from '@visionops/core';
import {
  alignBoxes,
  enlarge,
  type Filter,
  filter,
  poolBoxes,
  shiftColours,
  swirl,
} from '../../../src/demo/effects.js';
import { crop, type Image } from '../../../src/demo/image.js';
import { chosenBox, type Settings } from '../settings.js';

/** An image for each of a card's canvases, and the time of each operator that it names. */
export interface Rendering {
  readonly images: readonly Image[];
  readonly milliseconds: readonly number[];
}

type Scene = (device: Device, photo: Image, settings: Settings) => Promise<Rendering>;

const THUMBNAIL_SIDE = 24;
const FRAMES = 5;

const FILTERS: Record<Settings['filter'], Filter> = {
  emboss: { taps: [-2, -1, 0, -1, 1, 1, 0, 1, 2] },
  sobel: { taps: [-1, 0, 1, -2, 0, 2, -1, 0, 1], level: 128 },
  sharpen: { taps: [0, -1, 0, -1, 5, -1, 0, -1, 0] },
  blur: { taps: [1, 2, 1, 2, 4, 2, 1, 2, 1].map((tap) => tap / 16) },
};

const STAMPS: Record<Settings['stamp'], (stride: number) => number[]> = {
  bilinear(stride) {
    const length = 2 * stride - (stride % 2);
    return Array.from({ length }, (_, i) => 1 - Math.abs(i - (length - 1) / 2) / stride);
  },
  nearest: (stride) => Array(stride).fill(1),
  // A length that the stride does not divide overlaps unevenly: the checkerboard of generated images.
  uneven: (stride) => Array(stride + 1).fill(stride / (stride + 1)),
  dot: (stride) => Array.from({ length: stride }, (_, i) => Number(i === stride >> 1)),
};

/** The scenes, by the ids of their cards in index.html. */
export const SCENES = {
  async conv2d(device, photo, settings) {
    const { images, milliseconds } = await filter(device, photo, FILTERS[settings.filter], settings.dilation);
    return { images, milliseconds: [milliseconds] };
  },

  async conv2dTranspose(device, photo, settings) {
    const { stamp, stride } = settings;
    const [small] = (await alignBoxes(device, photo, [chosenBox(photo, settings)], THUMBNAIL_SIDE)).images;
    const { images, milliseconds } = await enlarge(device, small, STAMPS[stamp](stride), stride);
    return { images: [small, ...images], milliseconds: [milliseconds] };
  },

  async deformableConv2d(device, photo, settings) {
    const disc = chosenBox(photo, settings, settings.discSize);
    const { images, milliseconds } = await swirl(device, photo, (settings.degrees * Math.PI) / 180, disc);
    return { images, milliseconds: [milliseconds] };
  },

  async roi(device, photo, settings) {
    const boxes = [chosenBox(photo, settings)];
    const maxima = await poolBoxes(device, photo, boxes, settings.bins);
    const means = await alignBoxes(device, photo, boxes, settings.bins);
    return {
      images: [...maxima.images, ...means.images],
      milliseconds: [maxima.milliseconds, means.milliseconds],
    };
  },

  async temporalShift(device, photo, settings) {
    const box = chosenBox(photo, settings);
    const clip = Array.from({ length: FRAMES }, (_, frame) =>
      crop(photo, { ...box, left: box.left + (frame - (FRAMES >> 1)) * settings.pan }),
    );
    const { images, milliseconds } = await shiftColours(device, clip);
    return { images: [clip[settings.frame - 1], images[settings.frame - 1]], milliseconds: [milliseconds] };
  },
} satisfies Record<string, Scene>;

/** The id of a card. */
export type SceneName = keyof typeof SCENES;
