/** A browser's own kinds of image, whose pixels a script has not read. */
import { type Device, OpError, type Tensor } from '@visionops/core';
import { backendOf, type ImageRegion, tensorOn } from '@visionops/core/plugin';
import { classOf } from '../arguments.js';
import type { Size } from './placement.js';

/** An `<img>`, a `<video>`, a `<canvas>`, an `OffscreenCanvas`, an `ImageBitmap` or a `VideoFrame`. */
export type BrowserImage =
  | { readonly naturalWidth: number; readonly naturalHeight: number }
  | { readonly videoWidth: number; readonly videoHeight: number }
  | { readonly displayWidth: number; readonly displayHeight: number }
  | { readonly width: number; readonly height: number; readonly getContext: unknown }
  | { readonly width: number; readonly height: number; close(): void };

// The language's own types do not have it.
declare const OffscreenCanvas: new (
  width: number,
  height: number,
) => {
  getContext(kind: '2d'): {
    drawImage(image: BrowserImage, left: number, top: number, width: number, height: number): void;
    getImageData(left: number, top: number, width: number, height: number): { data: Uint8ClampedArray };
  };
};

/** Each class's fields for its size in pixels, and why it may have none. */
const KINDS: Readonly<Record<string, readonly [width: string, height: string, ifEmpty: string] | undefined>> =
  {
    HTMLImageElement: ['naturalWidth', 'naturalHeight', 'it has not loaded; await its decode() first'],
    HTMLVideoElement: ['videoWidth', 'videoHeight', "it has no frame yet; wait for its 'loadeddata' event"],
    HTMLCanvasElement: ['width', 'height', 'its width or height is 0'],
    OffscreenCanvas: ['width', 'height', 'its width or height is 0'],
    ImageBitmap: ['width', 'height', 'it is closed'],
    VideoFrame: ['displayWidth', 'displayHeight', 'it is closed'],
  };

/** A video's `readyState` from which it has a frame to draw. */
const HAVE_CURRENT_DATA = 2;
const RGBA_BYTES = 4;
/** What `Backend.importImage` asks of a row. */
const ROW_ALIGNMENT = 256;

export function isBrowserImage(value: unknown): value is BrowserImage {
  return KINDS[classOf(value)] !== undefined;
}

export function browserImageSize(image: BrowserImage): Size {
  const [widthKey = '', heightKey = '', ifEmpty] = KINDS[classOf(image)] ?? [];
  const { [widthKey]: width, [heightKey]: height, complete, readyState } = Object(image);
  // Both know their size before their pixels, and would be drawn as nothing.
  const isLoading = complete === false || readyState < HAVE_CURRENT_DATA;
  if (width > 0 && height > 0 && !isLoading) return { width, height };
  throw new OpError('INVALID_ARGUMENT', `the ${classOf(image)} has no pixels: ${ifEmpty}`);
}

function throughCanvas(
  device: Device,
  image: BrowserImage,
  { left, top, width, height }: ImageRegion,
): Tensor {
  const whole = browserImageSize(image);
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(image, -left, -top, whole.width, whole.height);
  const { data } = context.getImageData(0, 0, width, height);
  return device.tensor(new Uint8Array(data.buffer), [1, height, width, RGBA_BYTES]);
}

function throughBackend(device: Device, image: BrowserImage, region: ImageRegion): Tensor | undefined {
  const backend = backendOf(device);
  const rowBytes = Math.ceil((region.width * RGBA_BYTES) / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const shape = [1, region.height, rowBytes / RGBA_BYTES, RGBA_BYTES];
  if (!backend.importImage) return undefined;
  try {
    return tensorOn(device, shape, 'uint8', () => backend.importImage?.(image, region, rowBytes));
  } catch (error) {
    if (error instanceof OpError) throw error;
    // A browser's WebGPU may lack a kind of image, as Chromium's does video where it draws in software.
    return undefined;
  }
}

/** The NHWC bytes of a region, as RGBA. The tensor may be wider than the region. */
export function uploadBrowserImage(device: Device, image: BrowserImage, region: ImageRegion): Tensor {
  try {
    return throughBackend(device, image, region) ?? throughCanvas(device, image, region);
  } catch (cause) {
    if (cause instanceof OpError) throw cause;
    const { name, message } = cause as Error;
    const why =
      name === 'SecurityError' ? 'it is from another origin; load it with CORS and crossOrigin' : message;
    throw new OpError('INVALID_ARGUMENT', `the ${classOf(image)} cannot be read: ${why}`, { cause });
  }
}
