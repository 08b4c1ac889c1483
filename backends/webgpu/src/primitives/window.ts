/** `window@1` and `@2`: pooling and resizing. A thread walks the taps of one pixel, for a quad of channels where it can. */
import type { WindowParams } from '@visionops/core/primitives';
import { ELEMENT_WORK, MAX_UNSEPARATED_TAPS } from '../tuning.js';
import { wgsl } from '../wgsl/shader.js';
import type { Passes } from './passes.js';
import { Traversal } from './traversal.js';
import { coordinate, type Named, pinned, type View } from './views.js';

type Taps = WindowParams['rows'];

/** For each window of each axis, its first pixel, its taps and where its weights are. Those follow. */
function tableOf(axes: readonly Taps[]): Uint32Array {
  const headers = 3 * (axes[0].first.length + axes[1].first.length);
  const words = new Uint32Array(headers + axes[0].weights.length + axes[1].weights.length);
  let [header, weight] = [0, headers];
  for (const { first, count, weights } of axes) {
    new Float32Array(words.buffer).set(weights, weight);
    for (let i = 0; i < first.length; i++, header += 3) {
      words[header] = first[i];
      words[header + 1] = count[i];
      words[header + 2] = weight;
      weight += weights.length && count[i];
    }
  }
  return words;
}

function meanTaps({ count }: Taps): number {
  return count.reduce((a, b) => a + b, 0) / count.length;
}

/** The windows that leave an axis as it is. */
function identity(size: number, { weights }: Taps): Taps {
  const first = Int32Array.from({ length: size }, (_, i) => i);
  const ones = new Float64Array(weights.length && size).fill(1);
  return { step: 1, first, count: new Int32Array(size).fill(1), weights: ones };
}

const SUM_ROW = `
  let down = weight(rows.z + i);
  var line = vec4f();
  for (var j = 0u; j < columns.y; j++) {
    let across = weight(columns.z + j);
    if (across != 0) { line += across * tap(at, vec2(row, columns.x + j * u.steps.y)); }
  }
  if (down != 0) { result += down * line; }`;

const MAX_ROW = `
  for (var j = 0u; j < columns.y; j++) {
    let column = columns.x + j * u.steps.y;
    let value = tap(at, vec2(row, column));
    let higher = ordered(bitcast<vec4i>(value)) > ordered(bitcast<vec4i>(best));
    let wins = (result < vec4i()) | (!is_nan(best) & (higher | is_nan(value)));
    best = select(best, value, wins);
    result = select(result, vec4(i32(row * u.width + column)), wins);
  }`;

const MAXIMUM = { start: 'var best = vec4(from_bits(0xff800000)); var result = vec4(-1);', row: MAX_ROW };

const COMBINATIONS = {
  sum: { start: 'var result = vec4f();', row: SUM_ROW, result: 'result' },
  max: { ...MAXIMUM, result: 'best' },
  argmax: { ...MAXIMUM, result: 'result' },
};

function windowPass(passes: Passes, { combine, axis, rows, columns }: WindowParams, x: View, y: View): void {
  const views = {
    [x.name]: pinned(x, axis, axis + 1),
    row: coordinate(4, axis),
    column: coordinate(4, axis + 1),
  };
  const traversal = new Traversal(y, views, { shared: ['row', 'column'] });
  const strides = x.strides.slice(axis, axis + 2);
  const uniforms = {
    strides,
    steps: [rows.step, columns.step],
    width: x.shape[axis + 1],
    rows: rows.first.length,
  };
  const table = `taps${passes.steps.length}`;
  const { start, row, result } = COMBINATIONS[combine];
  const source = wgsl`${{ uniforms }}${traversal.reader(x, strides)}${passes.table(table, tableOf([rows, columns]))}
    fn header(i: u32) -> vec3u { return vec3(${table}[3 * i], ${table}[3 * i + 1], ${table}[3 * i + 2]); }
    fn weight(i: u32) -> f32 { return bitcast<f32>(${table}[i]); }
    fn tap(at: element_places, pixel: vec2u) -> vec4f {
      return vec4f(${traversal.lanes === 1 && 'f32'}(${x.name}_lanes(at.${x.name} + dot(pixel, u.strides))));
    }

    fn value_at(at: element_places) -> ${traversal.typeOf(y)} {
      let rows = header(at.row);
      let columns = header(u.rows + at.column);
      ${start}
      for (var i = 0u; i < rows.y; i++) {
        let row = rows.x + i * u.steps.x;
        ${row}
      }
      return ${result}${traversal.lanes === 1 && '.x'};
    }`;
  passes.add(traversal.shader(ELEMENT_WORK * (meanTaps(rows) * meanTaps(columns) + 1), source));
}

export function window(passes: Passes, params: WindowParams, { x }: Named<View>, { y }: Named<View>): void {
  const { combine, axis, rows, columns } = params;
  const taps = [rows, columns].map(meanTaps);
  const between = y.shape.with(axis, x.shape[axis]);
  const isWorthTwo =
    taps[0] * taps[1] > MAX_UNSEPARATED_TAPS &&
    Math.min(...taps) > 1 &&
    between[axis + 1] <= x.shape[axis + 1];
  if (combine === 'argmax' || !isWorthTwo) {
    windowPass(passes, params, x, y);
    return;
  }
  // Large windows go across and then down.
  const lines = passes.temporary(between, 'float32', y);
  windowPass(passes, { ...params, rows: identity(between[axis], columns) }, x, lines);
  windowPass(passes, { ...params, columns: identity(between[axis + 1], rows) }, lines, y);
}
