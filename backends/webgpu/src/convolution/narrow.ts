/**
 * Depthwise layers, narrow groups and layers with few outputs, which would leave a tile mostly empty. A thread
 * takes one quad of outputs for a few pixels, which share its weights.
 */
import { forEach, repeat, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { indexer, type Slot } from '../wgsl/tensors.js';
import { FIRST_WEIGHT, intoResult } from './dense.js';
import { epilogue, type Result } from './epilogue.js';
import { packedWeights } from './weights.js';
import { type Geometry, inGroups, type Operand, quadsOf, windowLoader, windowsOf } from './windows.js';

const PIXELS = 4;

/** Gives `fn lanes(pixel, tap, quad)`: for each of a quad's outputs, input `tap.step` of its own group. */
export function laneLoader({ x, y, groups }: Geometry, input: Operand): Source {
  const { name } = input;
  const depthwise = x.channels === groups && y.channels === groups;
  return wgsl`${depthwise ? input.quads(inGroups(x, 1)) : wgsl`${input.scalars()}${indexer(name, x)}`}
    ${{ uniforms: { channels: y.channels } }}
    fn lanes(pixel: Pixel, tap: Tap, quad: u32) -> Quad {
      let at = pixel.origin + tap.at * u.gap;
      if (any(at >= u.input_size)) { return Quad(); }
      let first = ${name}_index(pixel.image, at.x * u.input_size.y + at.y, 0);
      ${
        depthwise
          ? `return ${name}_quad(first + 4 * quad * u.${name}_strides.z, u.channels - 4 * quad);`
          : `let i = first + ((4 * quad + vec4u(0, 1, 2, 3)) / u.outputs * u.inputs + tap.step) * u.${name}_strides.z;
            return vec4(${repeat(4, (lane) => `${name}_at(i[${lane}])`, ', ')});`
      }
    }`;
}

/** With `lanewise`, a quad of outputs may span groups. */
export function convolveNarrow(
  geometry: Geometry,
  lanewise: boolean,
  input: Operand,
  weight: Slot,
  result: Result,
): Shader {
  const { x, y, groups } = geometry;
  const windows = lanewise
    ? windowsOf(geometry, 1, x.channels / groups)
    : windowsOf(geometry, groups, quadsOf(x.channels / groups));
  const quads = quadsOf(lanewise ? y.channels : y.channels / groups);
  const runs = Math.ceil(windows.pixels / PIXELS);
  const pieces = lanewise
    ? wgsl`${packedWeights(geometry, 'lanewise', weight)}${laneLoader(geometry, input)}${epilogue(result, inGroups(y, 1))}
      fn take(part: Part, index: u32, quad: u32, sum: Quad) { finish(pixel_at(part, index), 4 * quad, u.channels - 4 * quad, sum); }`
    : wgsl`${packedWeights(geometry, 'grouped', weight)}${windowLoader(geometry, input)}${intoResult(geometry, result)}${FIRST_WEIGHT}`;
  const step = lanewise
    ? `let b = packed[(tap_index(part, tap) * u.depth + tap.step) * u.column_quads + quad];
      ${repeat(PIXELS, (p) => `sum${p} += lanes(pixel${p}, tap, quad) * b;`)}`
    : `${repeat(4, (k) => `let b${k} = packed[first_weight(part, tap) + ${k} * u.column_quads + quad];`)}
      ${repeat(PIXELS, (p) => `let a${p} = left(part, pixel${p}, tap); sum${p} = sum${p} + ${repeat(4, (k) => `a${p}[${k}] * b${k}`, ' + ')};`)}`;

  // Neighbouring threads take whatever is adjacent in memory, so a thread's own pixels lie far apart.
  const planar = y.layout === 'NCHW';
  const source = wgsl`${{ uniforms: { runs, column_quads: quads, columns: quads * windows.parts } }}${windows.source}${pieces}
    fn each(index: u32) {
      let first = index ${planar ? '% u.runs' : '/ u.columns'};
      let column = index ${planar ? '/ u.runs' : '% u.columns'};
      let quad = column % u.column_quads;
      let part = part_at(column / u.column_quads);
      ${repeat(PIXELS, (p) => `let pixel${p} = pixel_at(part, min(first + ${p} * u.runs, part.pixels - 1)); var sum${p} = Quad();`)}
      var tap = Tap();
      for (var done = 0u; done < part.steps; done++) {
        ${step}
        tap = next_tap(part, tap);
      }
      ${repeat(PIXELS, (p) => `if (first + ${p} * u.runs < part.pixels) { take(part, first + ${p} * u.runs, quad, sum${p}); }`)}
    }`;
  return forEach(runs * quads * windows.parts, 64 * PIXELS * (windows.steps + 1), source);
}
