import type { DType, Layout, Tensor } from '@visionops/core';
import {
  call,
  imageOf,
  integer,
  layoutOption,
  oneOf,
  optional,
  refuseShape,
  shapeOf,
} from '@visionops/core/operator';
import { lowered, permute, reshape, type View } from '@visionops/core/primitives';
import type { Definition, Views } from './definition.js';
import type { PixelShuffleOptions, PixelUnshuffleOptions } from './options.js';

type Order = 'CRD' | 'DCR';

/** The six axes of an image of blocks, where i and j are the row and the column within a block. */
function axesOf(layout: Layout, order: Order): Record<'deep' | 'wide', string> {
  return {
    deep: layout.replace('C', order === 'CRD' ? 'Cij' : 'ijC'),
    wide: layout.replace('HW', 'HiWj'),
  };
}

/** x, whose axes split into `from`, with those in the order `to`. */
function reordered(x: View, sizes: Readonly<Record<string, number>>, from: string, to: string): View {
  const split = reshape(
    x,
    [...from].map((axis) => sizes[axis]),
  );
  return permute(
    split,
    [...to].map((axis) => from.indexOf(axis)),
  );
}

function divided(what: string, size: number, divisor: number): number {
  return size % divisor > 0
    ? refuseShape(`x's ${what} must be a multiple of ${divisor}, got ${size}`)
    : size / divisor;
}

const orderOption = /* @__PURE__ */ optional(oneOf<Order>('CRD', 'DCR'), 'CRD' as const);

/** The definition of `pixelShuffle`, for `inferShape`. */
export const pixelShuffleOp: Definition<'x', PixelShuffleOptions> = /* @__PURE__ */ lowered({
  name: 'pixelShuffle',
  inputs: { x: 'required' },
  options: { upscaleFactor: integer(1), order: orderOption, layout: layoutOption },
  lower({ x }: Views<'x'>, { upscaleFactor: r, order, layout }) {
    const image = imageOf('x', x, layout);
    const { batch: N, height: H, width: W } = image;
    const C = divided('channels', image.channels, r * r);
    const { deep, wide } = axesOf(layout, order);
    const blocks = reordered(x, { N, C, H, W, i: r, j: r }, deep, wide);
    return { y: reshape(blocks, shapeOf({ ...image, channels: C, height: H * r, width: W * r })) };
  },
});

/** Spreads each pixel's channels over a block: `[N, C * r * r, H, W]` becomes `[N, C, H * r, W * r]`. */
export function pixelShuffle<D extends DType>(x: Tensor<D>, options: PixelShuffleOptions): Tensor<D> {
  return call(pixelShuffleOp, { x }, options).y as Tensor<D>;
}

/** The definition of `pixelUnshuffle`, for `inferShape`. */
export const pixelUnshuffleOp: Definition<'x', PixelUnshuffleOptions> = /* @__PURE__ */ lowered({
  name: 'pixelUnshuffle',
  inputs: { x: 'required' },
  options: { downscaleFactor: integer(1), order: orderOption, layout: layoutOption },
  lower({ x }: Views<'x'>, { downscaleFactor: r, order, layout }) {
    const image = imageOf('x', x, layout);
    const { batch: N, channels: C } = image;
    const [H, W] = [divided('height', image.height, r), divided('width', image.width, r)];
    const { deep, wide } = axesOf(layout, order);
    const blocks = reordered(x, { N, C, H, W, i: r, j: r }, wide, deep);
    return { y: reshape(blocks, shapeOf({ ...image, channels: C * r * r, height: H, width: W })) };
  },
});

/** The inverse of `pixelShuffle`. */
export function pixelUnshuffle<D extends DType>(x: Tensor<D>, options: PixelUnshuffleOptions): Tensor<D> {
  return call(pixelUnshuffleOp, { x }, options).y as Tensor<D>;
}
