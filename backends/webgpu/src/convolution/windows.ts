/**
 * Which taps meet which pixels. A problem has a part for each group and, if transposed, each stride phase, so
 * that no inserted zero is multiplied. Pairs are (row, column), and positions wrap: a negative one is too large.
 */
import type { ConvolutionParams, Window } from '@visionops/core/convolution';
import type { Image } from '@visionops/core/operator';
import { type Source, wgsl } from '../wgsl/shader.js';
import { type QuadImage, quadReader, reader, type Slot } from '../wgsl/tensors.js';

/** A window as the shaders see it, which is always one that slides over x. */
export interface Axis extends Window {
  /** From one of a part's taps to the next, in taps and in pixels of x. */
  readonly tapStep: number;
  readonly gap: number;
  /** A transposed convolution is a plain one on an input that is dilated by its stride. */
  readonly inputDilation: number;
}

export interface Transposition {
  axisOf(window: Window): Axis;
  /** Statements that set `part` from its `index`, but for `pixels` and `steps`. */
  readonly findPart: string;
}

/** The windows slide over x, one for each pixel of y; or if `transposed`, over y, one for each pixel of x. */
export interface Geometry extends Omit<ConvolutionParams, 'activation'> {
  readonly transposed?: Transposition | undefined;
}

/** A convolution's operand, which may be computed on the way. */
export interface Operand {
  readonly name: string;
  /** Gives `fn <name>_index` and `fn <name>_quad`. */
  quads(image: QuadImage): Source;
  /** Gives `fn <name>_at`. */
  scalars(): Source;
}

export function operand(slot: Slot): Operand {
  return { name: slot.name, quads: (image) => quadReader(slot, image), scalars: () => reader(slot) };
}

export function quadsOf(channels: number): number {
  return Math.ceil(channels / 4);
}

/** An image whose quads start anew in each group. */
export function inGroups(image: Image, groups: number): QuadImage {
  return { image, whole: (image.channels / groups) % 4 === 0 };
}

export interface Windows {
  /**
   * Gives `part_at(index)`, `pixel_at(part, index)`, `pixel_in(part, image, at)` and `next_tap(part, tap)`, which
   * goes through `depth` steps at each tap.
   */
  readonly source: Source;
  readonly parts: number;
  /** The most that one part has. */
  readonly pixels: number;
  readonly steps: number;
  /** The largest part's rows and columns. */
  readonly size: readonly number[];
  /** The most taps that a part has, down and across. */
  readonly taps: readonly number[];
  readonly axes: readonly Axis[];
}

function plainAxis(window: Window): Axis {
  return { ...window, tapStep: 1, gap: window.dilation, inputDilation: 1 };
}

const WHOLE_GROUP = `
  part.group = index;
  part.size = u.output_size;
  part.origin = 0 - u.padding;
  part.taps = u.kernel;`;

export function windowsOf(geometry: Geometry, groups: number, depth: number): Windows {
  const { x, y, rows, columns, transposed } = geometry;
  const axes = [rows, columns].map(transposed?.axisOf ?? plainAxis);
  const both = (field: keyof Axis): number[] => axes.map((axis) => axis[field]);
  const outputSize = [y.height, y.width];
  const phases = axes.map(({ inputDilation }, i) => Math.min(inputDilation, outputSize[i]));
  const size = axes.map(({ inputDilation }, i) => Math.ceil(outputSize[i] / inputDilation));
  const taps = axes.map(({ kernel, tapStep }) => Math.ceil(kernel / tapStep));
  const uniforms = {
    input_size: [x.height, x.width],
    output_size: outputSize,
    kernel: both('kernel'),
    dilation: both('dilation'),
    padding: both('before'),
    stride: both('stride'),
    gap: both('gap'),
    tap_step: both('tapStep'),
    input_dilation: both('inputDilation'),
    phases,
    batch: y.batch,
    inputs: x.channels / geometry.groups,
    outputs: y.channels / geometry.groups,
    depth,
  };

  const source = wgsl`${{ uniforms }}
    struct Part {
      group: u32,
      phase: vec2u,
      // Of its share of y.
      size: vec2u,
      // Of its first window, in x.
      origin: vec2u,
      first_tap: vec2u,
      taps: vec2u,
      // The GEMM's M, and its K in steps of four.
      pixels: u32,
      steps: u32
    }
    struct Pixel { image: u32, origin: vec2u, output: u32 }
    struct Tap { at: vec2u, step: u32 }

    fn part_at(index: u32) -> Part {
      var part: Part;
      ${transposed?.findPart ?? WHOLE_GROUP}
      part.pixels = u.batch * part.size.x * part.size.y;
      part.steps = part.taps.x * part.taps.y * u.depth;
      return part;
    }

    fn pixel_in(part: Part, image: u32, at: vec2u) -> Pixel {
      let output = part.phase + at * u.input_dilation;
      return Pixel(image, part.origin + at * u.stride, output.x * u.output_size.y + output.y);
    }

    fn pixel_at(part: Part, index: u32) -> Pixel {
      let line = index / part.size.y;
      let image = line / part.size.x;
      return pixel_in(part, image, vec2(line - image * part.size.x, index - line * part.size.y));
    }

    fn next_tap(part: Part, tap: Tap) -> Tap {
      if (tap.step + 1 < u.depth) { return Tap(tap.at, tap.step + 1); }
      return Tap(select(vec2(tap.at.x + 1, 0), tap.at + vec2(0, 1), tap.at.y + 1 < part.taps.y), 0);
    }

    fn tap_index(part: Part, tap: Tap) -> u32 {
      let at = part.first_tap + tap.at * u.tap_step;
      return at.x * u.kernel.y + at.y;
    }`;
  return {
    source,
    parts: groups * phases[0] * phases[1],
    pixels: y.batch * size[0] * size[1],
    steps: depth && taps[0] * taps[1] * depth,
    size,
    taps,
    axes,
  };
}

/** Gives `fn tap_at(part, step)`, for a sum that does not start at the first step. */
export const TAP_AT: string = `fn tap_at(part: Part, step: u32) -> Tap {
  let tap = step / u.depth;
  return Tap(vec2(tap / part.taps.y, tap % part.taps.y), step % u.depth);
}`;

/** im2col with no column matrix. Gives `fn load_a(part, pixel, tap)`: the tap's quad of input channels. */
export function im2colLoader({ x, groups }: Geometry, input: Operand): Source {
  return wgsl`${input.quads(inGroups(x, groups))}
    fn load_a(part: Part, pixel: Pixel, tap: Tap) -> Quad {
      let at = pixel.origin + tap.at * u.gap;
      if (any(at >= u.input_size)) { return Quad(); }
      let i = ${input.name}_index(pixel.image, at.x * u.input_size.y + at.y, part.group * u.inputs + 4 * tap.step);
      return ${input.name}_quad(i, u.inputs - 4 * tap.step);
    }`;
}
