/**
 * Which taps meet which pixels. A problem has a part for each group and, if transposed, each stride phase, so
 * that no inserted zero is multiplied. Pairs are (row, column), and positions wrap: a negative one is too large.
 */
import type { ConvolutionParams, Window } from '@visionops/core/convolution';
import type { Image } from '@visionops/core/operator';
import { type Source, wgsl } from '../wgsl/shader.js';
import { type QuadImage, quadReader, reader, type Slot } from '../wgsl/tensors.js';

export interface Transposition {
  /** From one of a phase's taps to the next, in taps and in pixels of x. */
  tapStep(window: Window): number;
  gap(window: Window): number;
  /** Statements that set `first_tap`, `taps` and `origin` of `part`. */
  readonly findTaps: string;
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
  /** Down a column: the most taps, and the rows of x from pixel to pixel and from tap to tap. */
  readonly down: Readonly<Record<'taps' | 'stride' | 'gap', number>>;
}

export function windowsOf(geometry: Geometry, groups: number, depth: number): Windows {
  const { x, y, rows, columns, transposed } = geometry;
  const both = (field: (window: Window) => number): number[] => [field(rows), field(columns)];
  const spread = both(({ stride }) => (transposed ? stride : 1));
  const tapStep = both((window) => transposed?.tapStep(window) ?? 1);
  const phases = [Math.min(spread[0], y.height), Math.min(spread[1], y.width)];
  const size = [Math.ceil(y.height / spread[0]), Math.ceil(y.width / spread[1])];
  const taps = [Math.ceil(rows.kernel / tapStep[0]), Math.ceil(columns.kernel / tapStep[1])];
  const uniforms = {
    input_size: [x.height, x.width],
    output_size: [y.height, y.width],
    kernel: both(({ kernel }) => kernel),
    dilation: both(({ dilation }) => dilation),
    before: both(({ before }) => before),
    stride: both(({ stride }) => (transposed ? 1 : stride)),
    // From one of a part's taps to the next, in pixels of x.
    gap: both((window) => transposed?.gap(window) ?? window.dilation),
    tap_step: tapStep,
    spread,
    phases,
    batch: y.batch,
    inputs: x.channels / geometry.groups,
    outputs: y.channels / geometry.groups,
    depth,
  };

  const source = wgsl`${{ uniforms }}
    struct Part { group: u32, phase: vec2u, size: vec2u, origin: vec2u, first_tap: vec2u, taps: vec2u, pixels: u32, steps: u32 }
    struct Pixel { image: u32, origin: vec2u, output: u32 }
    struct Tap { at: vec2u, step: u32 }

    fn part_at(index: u32) -> Part {
      var part: Part;
      part.group = index / u.phases.y / u.phases.x;
      part.phase = vec2(index / u.phases.y, index) % u.phases;
      part.size = (u.output_size - part.phase - 1) / u.spread + 1;
      ${transposed?.findTaps ?? 'part.origin = 0 - u.before; part.taps = u.kernel;'}
      part.pixels = u.batch * part.size.x * part.size.y;
      part.steps = part.taps.x * part.taps.y * u.depth;
      return part;
    }

    fn pixel_in(part: Part, image: u32, at: vec2u) -> Pixel {
      let output = part.phase + at * u.spread;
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
    down: { taps: taps[0], stride: uniforms.stride[0], gap: uniforms.gap[0] },
  };
}

/** Gives `fn tap_at(part, step)`, for a sum that does not start at the first step. */
export const TAP_AT: string = `fn tap_at(part: Part, step: u32) -> Tap {
  let tap = step / u.depth;
  return Tap(vec2(tap / part.taps.y, tap % part.taps.y), step % u.depth);
}`;

/** Gives `fn left(part, pixel, tap)`: the tap's quad of input channels. */
export function windowLoader({ x, groups }: Geometry, input: Operand): Source {
  return wgsl`${input.quads(inGroups(x, groups))}
    fn left(part: Part, pixel: Pixel, tap: Tap) -> Quad {
      let at = pixel.origin + tap.at * u.gap;
      if (any(at >= u.input_size)) { return Quad(); }
      let i = ${input.name}_index(pixel.image, at.x * u.input_size.y + at.y, part.group * u.inputs + 4 * tap.step);
      return ${input.name}_quad(i, u.inputs - 4 * tap.step);
    }`;
}
