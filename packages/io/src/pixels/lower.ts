/** Both conversions, made of primitives. */
import type { Device, FloatDType, Layout, Tensor } from '@visionops/core';
import { type Each, elementCount } from '@visionops/core/operator';
import {
  broadcastTo,
  convert,
  copy,
  type Formula,
  gather,
  lowered,
  map,
  narrow,
  type Piece,
  permute,
  reshape,
  type View,
  windowOfBytes,
} from '@visionops/core/primitives';
import { flattenLists, runCall } from '@visionops/core/recording';
import { arrayOf } from '../elements.js';
import { LUMA, OPAQUE, type PixelFormat, sourceOf, turnsGrey } from './formats.js';
import type { ChannelConstants } from './options.js';
import type { Placement } from './placement.js';
import { type Filter, padded, resized, resizedLikePillow, sumIn } from './resize.js';
import { LEVELS } from './tables.js';

/** A conversion's parsed options, as far as they shape its kernels. */
export interface Conversion {
  readonly layout: Layout;
  readonly channels: PixelFormat;
  readonly format: PixelFormat;
  readonly placement: Placement;
  readonly filter: Filter;
}

export interface Unpacking extends Conversion {
  readonly dtype: FloatDType;
  readonly isPillow: boolean;
  /** Whether the bytes become floats before they are resized. */
  readonly widens: boolean;
}

export interface Inputs {
  readonly x: View;
  /** Rows of `mean`, `std` and `background`, in the dtype to compute in. */
  readonly constants: View;
  /** One of tables.ts, for exact results without float64. */
  readonly table?: View;
}

/** The tensor for the input `constants`. */
export function constantsOn(
  device: Device,
  { mean, std, background }: ChannelConstants,
  isFloat64: boolean,
): Tensor {
  return device.tensor([...mean, ...std, ...background], [3, mean.length], isFloat64 ? 'float64' : 'float32');
}

/** That for `table`. */
export function tableOn(device: Device, values: Float64Array, dtype: FloatDType): Tensor {
  return device.tensor(arrayOf(dtype, values), [values.length], dtype);
}

type Runner<Views, Settings> = (device: Device, tensors: Each<Views, Tensor>, settings: Settings) => Tensor;

function inLayout(x: View, from: Layout, to: Layout): View {
  return permute(
    x,
    Array.from(to, (axis) => from.indexOf(axis)),
  );
}

/** Each row of `constants`, as an image of one pixel. */
function rowsOf(constants: View, layout: Layout): View[] {
  const [rows, channels] = constants.shape;
  return Array.from({ length: rows }, (_, row) =>
    inLayout(reshape(narrow(constants, 0, row, 1), [1, 1, 1, channels]), 'NHWC', layout),
  );
}

/** An image of levels from 0 to 255 in another format. `finish` makes a channel of the formula for its grey. */
function reformatted(
  x: View,
  axis: number,
  [from, to]: readonly PixelFormat[],
  finish: (grey: Formula) => View,
): View {
  const channel = (index: number): View => narrow(x, axis, index, 1);
  const sources = Array.from(to, (letter) => sourceOf(from, letter));
  const shape = x.shape.with(axis, to.length);

  const [first, second = first] = sources.map(Number);
  const step = second - first;
  // Channels that are evenly spaced in x are a view of it.
  if (sources.every((source, c) => source === first + c * step))
    return step === 0 ? broadcastTo(channel(first), shape) : narrow(x, axis, first, to.length, step);

  const share = (colour: 'R' | 'G' | 'B'): Formula => ['mul', LUMA[colour], channel(from.indexOf(colour))];
  const grey = turnsGrey(from, to) ? finish(['add', ['add', share('R'), share('G')], share('B')]) : undefined;
  if (grey && to.length === 1) return grey;
  const { dtype } = grey ?? x;
  const pieces = sources.flatMap((source, c): Piece[] => {
    const plane = typeof source === 'number' ? convert(channel(source), dtype) : source === 'grey' && grey;
    return plane ? [{ from: plane, start: [0, 0, 0, 0].with(axis, c) }] : [];
  });
  return copy({ shape, dtype }, pieces, OPAQUE);
}

/** For each level from 0 to 255, which is rounded down, the entry in its channel's part of a table. */
function lookUp(table: View, level: Formula, axis: number): View {
  const index = map(['add', level, ['mul', ['coordinate', axis], LEVELS]], { dtype: 'int32' });
  return reshape(gather(table, 0, reshape(index, [elementCount(index.shape)])), index.shape);
}

/** From NHWC bytes to a tensor. */
function unpack({ x, constants, table }: Inputs, settings: Unpacking): View {
  const { channels, format, placement, filter, dtype } = settings;
  // Picking channels out of NHWC would leave the kernels rows of three elements.
  const layout = channels === format ? settings.layout : 'NCHW';
  const domain = constants.dtype as 'float32' | 'float64';
  const [mean, std, background] = rowsOf(constants, layout);
  const axis = layout.indexOf('C');

  // A channel that is not wanted is resized too, so that the kernel reads whole rows.
  const sum = settings.widens ? sumIn(domain) : windowOfBytes;
  const pixels = settings.isPillow
    ? resizedLikePillow(x, placement, filter, sum)
    : resized(x, 'NHWC', placement, filter, sum);
  const image = reformatted(inLayout(pixels, 'NHWC', layout), axis, [format, channels], (grey) =>
    map(grey, { dtype: domain }),
  );
  const level = padded(image, background, placement, layout.indexOf('H'));
  // In float32 the definition would not give a whole level back for a `std` of 1 / 255.
  const value: Formula =
    domain === 'float64'
      ? ['div', ['sub', ['div', level, 255], mean], std]
      : ['div', ['sub', level, ['mul', mean, 255]], ['mul', std, 255]];
  const y = table ? lookUp(table, level, axis) : map(value, { dtype });
  return inLayout(y, layout, settings.layout);
}

/** From a tensor to NHWC bytes. */
function pack({ x, constants, table }: Inputs, settings: Conversion): View {
  const { layout, channels, format, placement, filter } = settings;
  const domain = constants.dtype as 'float32' | 'float64';
  const [mean, std, background] = rowsOf(constants, layout);

  const image = resized(x, layout, placement, filter, sumIn(x.dtype === 'float64' ? x.dtype : 'float32'));
  const level: Formula = ['mul', ['add', ['mul', image, std], mean], 255];
  let nearest: Formula = ['round', level];
  if (table) {
    // The byte is the level's floor or the next, even where float32 gets the level a little wrong.
    const floor: Formula = ['select', ['lt', 0, level], ['floor', ['min', level, LEVELS - 2]], 0];
    nearest = ['add', floor, ['le', lookUp(table, floor, layout.indexOf('C')), image]];
  }
  // The store saturates, and makes NaN 0.
  const bytes = map(padded(nearest, background, placement, layout.indexOf('H')), { dtype: 'uint8' });
  return reformatted(inLayout(bytes, layout, 'NHWC'), 3, [channels, format], (grey) =>
    map(['round', grey], { dtype: 'uint8', domain }),
  );
}

/** Batches of one size, one after the other. */
function join({ parts }: { parts: readonly View[] }): View {
  let batch = 0;
  const pieces = parts.map((from): Piece => {
    const start = [batch, 0, 0, 0];
    batch += from.shape[0];
    return { from, start };
  });
  return copy({ shape: parts[0].shape.with(0, batch), dtype: parts[0].dtype }, pieces);
}

/** What runs `lower` on tensors, with a cached plan. No tape or trace sees it: pixels come from outside those. */
function runnerOf<Views, Settings>(
  lower: (inputs: Views, settings: Settings) => View,
): Runner<Views, Settings> {
  // No caller's options are parsed for it, so it needs no roles and no schema.
  const operator = lowered<Views, { y: View }, never, Settings>({
    name: lower.name,
    inputs: {} as never,
    options: {} as never,
    lower: (inputs, settings) => ({ y: lower(inputs, settings) }),
  });
  return (device, tensors, settings) =>
    runCall(device, { operator, inputs: flattenLists<Tensor>(tensors as never), settings }).y;
}

export const runUnpack: Runner<Inputs, Unpacking> = /* @__PURE__ */ runnerOf(unpack);
export const runPack: Runner<Inputs, Conversion> = /* @__PURE__ */ runnerOf(pack);
export const runJoin: Runner<{ parts: readonly View[] }, undefined> = /* @__PURE__ */ runnerOf(join);
