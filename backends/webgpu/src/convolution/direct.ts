/**
 * Direct convolution, for depthwise layers and groups with few outputs, which would leave a GEMM tile mostly empty.
 * A thread takes one quad of outputs for a strip of pixels, one below the other, which share weights and inputs.
 */
import { MAX_TAPS, QUAD_WORK, STRIP_PIXELS } from '../tuning.js';
import { forEach, quadOf, repeat, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { indexer, type Slot } from '../wgsl/tensors.js';
import { epilogue, type Result } from './epilogue.js';
import { FIRST_WEIGHT, intoResult } from './implicit-gemm.js';
import { groupedPacking, lanewisePacking, packedWeights } from './weights.js';
import {
  type Axis,
  type Geometry,
  im2colLoader,
  inGroups,
  type Operand,
  quadsOf,
  windowsOf,
} from './windows.js';

/** Gives `fn load_lanes(pixel, tap, quad)`: for each of a quad's outputs, input `tap.step` of its own group. */
export function laneLoader({ x, y, groups }: Geometry, input: Operand): Source {
  const { name } = input;
  const depthwise = x.channels === groups && y.channels === groups;
  const oneLoad = wgsl`return ${name}_quad(first + 4 * quad * u.${name}_strides.z, u.channels - 4 * quad);`;
  const fourLoads = wgsl`
    let outputs = min(4 * quad + vec4u(0, 1, 2, 3), vec4(u.channels - 1));
    let i = first + (outputs / u.outputs * u.inputs + tap.step) * u.${name}_strides.z;
    return ${quadOf((lane) => `${name}_at(i[${lane}])`)};`;
  return wgsl`${depthwise ? input.quads(inGroups(x, 1)) : wgsl`${input.scalars()}${indexer(name, x)}`}
    ${{ uniforms: { channels: y.channels } }}
    fn load_lanes(pixel: Pixel, tap: Tap, quad: u32) -> Quad {
      let at = pixel.origin + tap.at * u.gap;
      if (any(at >= u.input_size)) { return Quad(); }
      let first = ${name}_index(pixel.image, at.x * u.input_size.y + at.y, 0);
      ${depthwise ? oneLoad : fourLoads}
    }`;
}

/** Statements for some taps of a column from `top` down. An input that several pixels meet is loaded once. */
function slide({ stride, gap }: Axis, taps: number, lanewise: boolean): string {
  /** The variables that hold inputs, by row. */
  const loaded: Record<number, string> = {};
  return repeat(taps, (t) => {
    let loads = `let tap${t} = Tap(vec2(top + ${t}, column), step);`;
    const products = repeat(STRIP_PIXELS, (p) => {
      const row = p * stride + t * gap;
      if (!loaded[row]) {
        const value = lanewise ? `load_lanes(pixel${p}, tap${t}, quad)` : `load_a(part, pixel${p}, tap${t})`;
        loaded[row] = `a${p}_${t}`;
        loads += `let ${loaded[row]} = ${value};`;
      }
      const terms = lanewise ? `+ ${loaded[row]} * b` : repeat(4, (k) => `+ ${loaded[row]}[${k}] * b${k}`);
      return `sum${p} = sum${p} ${terms};`;
    });
    const weights = lanewise
      ? `let b = packed[(tap_index(part, tap${t}) * u.depth + step) * u.column_quads + quad];`
      : repeat(4, (k) => `let b${k} = packed[first_weight(part, tap${t}) + ${k} * u.column_quads + quad];`);
    return `${loads} if (top + ${t} < part.taps.x) { ${weights} ${products} }`;
  });
}

/** With `lanewise`, a quad of outputs may span groups. */
export function directConvolution(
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
  const pieces = lanewise
    ? wgsl`${packedWeights(geometry, lanewisePacking(geometry), weight)}${laneLoader(geometry, input)}
      ${epilogue(result, inGroups(y, 1))}
      fn store_c(part: Part, pixel: Pixel, quad: u32, sum: Quad) {
        epilogue(pixel, 4 * quad, u.channels - 4 * quad, sum);
      }`
    : wgsl`${packedWeights(geometry, groupedPacking(geometry), weight)}${im2colLoader(geometry, input)}
      ${intoResult(geometry, result)}${FIRST_WEIGHT}`;
  const taps = Math.min(windows.taps[0], MAX_TAPS);
  const strips = [Math.ceil(windows.size[0] / STRIP_PIXELS), windows.size[1]];
  const runs = y.batch * strips[0] * strips[1];
  const columns = quads * windows.parts;

  // Neighbouring threads take whatever is adjacent in memory.
  const planar = y.layout === 'NCHW';
  const source = wgsl`${{ uniforms: { strips, runs, column_quads: quads, columns } }}${windows.source}${pieces}
    fn each(index: u32) {
      let strip = index ${planar ? '% u.runs' : '/ u.columns'};
      let outputs = index ${planar ? '/ u.runs' : '% u.columns'};
      let quad = outputs % u.column_quads;
      let part = part_at(outputs / u.column_quads);
      let line = strip / u.strips.y;
      let image = line / u.strips.x;
      let at = vec2((line - image * u.strips.x) * ${STRIP_PIXELS}, strip - line * u.strips.y);
      if (any(at >= part.size)) { return; }
      ${repeat(STRIP_PIXELS, (p) => `let pixel${p} = pixel_in(part, image, at + vec2(${p}, 0));`)}
      ${repeat(STRIP_PIXELS, (p) => `var sum${p} = Quad();`)}
      for (var step = 0u; step < u.depth; step++) {
        for (var top = 0u; top < part.taps.x; top += ${taps}) {
          for (var column = 0u; column < part.taps.y; column++) { ${slide(windows.axes[0], taps, lanewise)} }
        }
      }
      ${repeat(STRIP_PIXELS, (p) => `if (at.x + ${p} < part.size.x) { store_c(part, pixel${p}, quad, sum${p}); }`)}
    }`;
  return forEach(runs * columns, QUAD_WORK * STRIP_PIXELS * (windows.steps + 1), source);
}
