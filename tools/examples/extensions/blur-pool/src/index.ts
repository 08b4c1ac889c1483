/** PyTorch's `pixel_shuffle`, as a visionops operator. */
import type { FloatDType, Layout, Tensor } from '@visionops/core';
import {
  call,
  callBackward,
  expectDType,
  FLOAT_DTYPES,
  type Gradients,
  type Image,
  image,
  imageOf,
  integer,
  layoutOption,
  type Operator,
  type OptionSchema,
  planeStart,
  refuseShape,
  shapeOf,
  type Want,
} from '@visionops/core/operator';

/** The options of `pixelShuffle` and `pixelShuffleBackward`. */
export interface PixelShuffleOptions {
  /** How many times as high and as wide the result is. */
  readonly factor: number;
  /** Default `'NCHW'`. */
  readonly layout?: Layout;
}

/** What a kernel of either direction gets. */
export interface PixelShuffleParams {
  readonly x: Image;
  readonly y: Image;
  readonly factor: number;
}

type Settings = Required<PixelShuffleOptions>;

type Shuffle<From extends string, To extends string> = Operator<
  Record<From, Float64Array>,
  Record<To, Float64Array>,
  PixelShuffleOptions,
  PixelShuffleParams,
  Settings
>;

const options: OptionSchema<Settings> = { factor: integer(1), layout: layoutOption };

function enlarged({ batch, channels, height, width, layout }: Image, factor: number): Image {
  const size = { channels: channels / factor ** 2, height: height * factor, width: width * factor };
  return image({ batch, ...size }, layout);
}

function shrunk({ batch, channels, height, width, layout }: Image, factor: number): Image {
  const size = { channels: channels * factor ** 2, height: height / factor, width: width / factor };
  return image({ batch, ...size }, layout);
}

/** Visits each element of y with the element of x that it holds. */
function forEachPair({ x, y, factor }: PixelShuffleParams, visit: (inX: number, inY: number) => void): void {
  for (let n = 0; n < y.batch; n++) {
    for (let c = 0; c < y.channels; c++) {
      for (let row = 0; row < y.height; row++) {
        for (let column = 0; column < y.width; column++) {
          const channel = (c * factor + (row % factor)) * factor + (column % factor);
          const pixel = Math.floor(row / factor) * x.width + Math.floor(column / factor);
          visit(
            planeStart(x, n, channel) + pixel * x.pixelStride,
            planeStart(y, n, c) + (row * y.width + column) * y.pixelStride,
          );
        }
      }
    }
  }
}

/** The definition of `pixelShuffleBackward`, for `inferShape`. */
export const pixelShuffleBackwardOp: Shuffle<'dy', 'x'> = {
  id: 'example/pixelShuffleBackward@1',
  name: 'pixelShuffleBackward',
  inputs: { dy: 'required' },
  options,
  resolve({ dy }, { factor, layout }) {
    expectDType('dy', dy, FLOAT_DTYPES);
    const y = imageOf('dy', dy, layout);
    if (y.height % factor > 0 || y.width % factor > 0)
      refuseShape(`factor must divide dy's height and width, ${y.height} and ${y.width}, got ${factor}`);
    const x = shrunk(y, factor);
    return { outputs: { x: { shape: shapeOf(x), dtype: dy.dtype } }, params: { x, y, factor } };
  },
  reference(params, { dy }, { x: dx }: { x: Float64Array }) {
    forEachPair(params, (inX, inY) => {
      dx[inX] = dy[inY];
    });
  },
};

/** The definition of `pixelShuffle`, for `inferShape`. */
export const pixelShuffleOp: Shuffle<'x', 'y'> = {
  id: 'example/pixelShuffle@1',
  name: 'pixelShuffle',
  inputs: { x: 'required' },
  options,
  resolve(inputs, { factor, layout }) {
    expectDType('x', inputs.x, FLOAT_DTYPES);
    const x = imageOf('x', inputs.x, layout);
    // An unknown size is NaN, which `> 0` lets through and `!== 0` would refuse.
    if (x.channels % factor ** 2 > 0)
      refuseShape(`x's channels must be a multiple of ${factor ** 2} (factor squared), got ${x.channels}`);
    const y = enlarged(x, factor);
    return { outputs: { y: { shape: shapeOf(y), dtype: inputs.x.dtype } }, params: { x, y, factor } };
  },
  reference(params, { x }, { y }: { y: Float64Array }) {
    forEachPair(params, (inX, inY) => {
      y[inY] = x[inX];
    });
  },
  gradient: { backward: pixelShuffleBackwardOp, of: ['x'], saves: () => [] },
};

/** Turns channels into pixels: `[N, C * factor², H, W]` becomes `[N, C, H * factor, W * factor]`. */
export function pixelShuffle<D extends FloatDType>(x: Tensor<D>, options: PixelShuffleOptions): Tensor<D> {
  return call(pixelShuffleOp, { x }, options).y as Tensor<D>;
}

/** The gradient of `pixelShuffle`, if `want` asks for it. */
export function pixelShuffleBackward<D extends FloatDType, const W extends Want<'x', NoInfer<D>>>(
  saved: { readonly dy: Tensor<D> },
  want: W,
  options: PixelShuffleOptions,
): Gradients<W, D> {
  return callBackward(pixelShuffleBackwardOp, saved, want, options);
}
