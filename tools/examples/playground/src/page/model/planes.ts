// Finds the image in a tensor.
import type { Size } from '../../../../src/demo/image.js';
import { imageAxes } from '../../../../src/model/shapes.js';

/** The first image of a tensor. Its element is at `pixel * pixelStride + channel * channelStride`. */
export interface Planes extends Size {
  readonly channels: number;
  readonly channelsLast: boolean;
  readonly pixelStride: number;
  readonly channelStride: number;
}

function planesAs(shape: readonly number[], channelsLast: boolean): Planes {
  const last = [1, 1, 1, ...shape].slice(-3);
  const [channels, height, width] = channelsLast ? [last[2], last[0], last[1]] : last;
  const [pixelStride, channelStride] = channelsLast ? [channels, 1] : [1, height * width];
  return { channels, height, width, channelsLast, pixelStride, channelStride };
}

/** Those of an input that was given the photo. */
export function inputPlanes(shape: readonly number[]): Planes {
  return planesAs(shape, imageAxes(shape)?.channels === shape.length - 1);
}

/**
 * An output is an image if two of its axes have the proportions of `input`, or if it has four axes or more.
 * So a depth map of [1, H, W] is one, and a table of [1, boxes, 85] is not.
 */
export function outputPlanes(shape: readonly number[], input: Planes | undefined): Planes | undefined {
  if (shape.includes(0)) return undefined;
  const hasArea = ({ width, height }: Size): boolean => width > 1 && height > 1;
  if (input) {
    // Each side may have been rounded.
    const isAlike = ({ width, height }: Size): boolean =>
      Math.abs(width * input.height - height * input.width) < input.width + input.height;
    const layouts = [input.channelsLast, !input.channelsLast].map((last) => planesAs(shape, last));
    const alike = layouts.find((planes) => hasArea(planes) && isAlike(planes));
    if (alike) return alike;
  }
  const usual = inputPlanes(shape);
  return shape.length >= 4 && hasArea(usual) ? usual : undefined;
}
