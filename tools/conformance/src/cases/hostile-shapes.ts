/** Small tensors with extreme geometry: sizes of 0 and 1, and sizes, steps and pads near 2^31. */
import { OpError } from '@visionops/core';
import type { Shape, TensorSpec } from '@visionops/core/operator';
import fc from 'fast-check';
import { countOf, inLayout, mapValues, reorder } from '../host.js';
import { type FunctionName, outputSpecs } from '../operators.js';
import type { Convolution } from './convolution.js';
import { both, type Family, floatDTypes, layouts, type Recipe, range, seeds, wants } from './recipe.js';

const LARGEST = 2 ** 31 - 1;
const MOST_ELEMENTS = 10_000;

/** Products of these overflow 32 bits, and of three of them 64. */
const huge = fc.constantFrom(2 ** 16, 2 ** 24 + 1, 2 ** 30 - 1, 2 ** 30, LARGEST - 1, LARGEST);
const steps = fc.oneof(fc.constantFrom(1, 1, 2, 3), huge);

function rarely<T>(rare: fc.Arbitrary<T>, usual: fc.Arbitrary<T>, oneIn = 8): fc.Arbitrary<T> {
  return fc.oneof({ arbitrary: usual, weight: oneIn - 1 }, { arbitrary: rare, weight: 1 });
}

function isSmall({ shape }: TensorSpec): boolean {
  return shape.includes(0) ? Math.max(...shape) <= LARGEST : countOf(shape) <= MOST_ELEMENTS;
}

/** Whether a call is accepted, and quick to compute. Core's refusals, which no backend sees, must be coded. */
function isTestable({ name, dtype, shapes, options }: Recipe): boolean {
  const specs = mapValues(shapes, (shape) => ({ shape, dtype }));
  try {
    return [...Object.values(outputSpecs(name, specs, options)), ...Object.values(specs)].every(isSmall);
  } catch (error) {
    if (error instanceof OpError) return false;
    throw error;
  }
}

/** Whether a tensor has a huge size, which only an empty one can. */
export function hasHugeSize({ shapes, options }: Recipe): boolean {
  const sizes = [Object.values(shapes), options.outputSize ?? []].flat(2);
  return sizes.some((size) => Number(size) > MOST_ELEMENTS);
}

/** A third of the cases have no empty tensor, a third may, and a third have a huge size beside a 0. */
function withSizes(recipes: (sizes: fc.Arbitrary<number>) => fc.Arbitrary<Recipe>): fc.Arbitrary<Recipe> {
  const small = fc.constantFrom(1, 1, 2, 3, 5);
  return fc.oneof(
    recipes(small).filter(isTestable),
    recipes(rarely(fc.constant(0), small, 6)).filter(isTestable),
    recipes(rarely(fc.oneof(fc.constant(0), huge), small, 2))
      .filter(hasHugeSize)
      .filter(isTestable),
  );
}

/** One axis of a convolution, with pads that bring tap `tap` of window `window` onto the image. */
function axes(sizes: fc.Arbitrary<number>) {
  const picks = { tap: range(0, 4), window: range(0, 4), pixel: range(0, 4) };
  return fc
    .record({ size: sizes, kernel: sizes, places: range(1, 4), stride: steps, dilation: steps, ...picks })
    .map(({ size, places, stride, tap, window, pixel, ...given }) => {
      const kernel = given.kernel || 1;
      const dilation = Math.min(given.dilation, Math.floor((LARGEST - 1) / (kernel - 1 || 0.5)));
      const pad = (pixels: number): number => Math.min(Math.max(pixels, 0), LARGEST);
      const before = pad((window % places) * stride + (tap % kernel) * dilation - (pixel % (size || 1)));
      const after = pad((places - 1) * stride + (kernel - 1) * dilation + 1 - size - before);
      const windows = Math.floor((size + before + after - (kernel - 1) * dilation - 1) / stride) + 1;
      return { size, kernel, stride, dilation, before, after, windows: Math.max(windows, 0) };
    });
}

function convolutions(name: Convolution): fc.Arbitrary<Recipe> {
  const deformation = name === 'deformableConv2d' ? ['offset', 'mask'] : [];
  return withSizes((sizes) => {
    const channels = rarely(fc.constantFrom(16, 33), sizes, 3);
    return fc
      .record({
        dtype: floatDTypes,
        layout: layouts,
        weightLayout: fc.constantFrom('OIHW', 'HWIO'),
        batch: sizes,
        groups: rarely(sizes, fc.constant(1), 3).map((count) => count || 1),
        inputs: channels,
        outputs: channels,
        both: both(axes(sizes)),
        rule: rarely(fc.constantFrom('same', 'same-lower'), fc.constant(undefined)),
        want: wants(['x', 'weight', 'bias', ...deformation]),
        seed: seeds,
      })
      .map(({ dtype, layout, weightLayout, batch, groups, inputs, outputs, rule, want, seed, ...rest }) => {
        const [rows, columns] = rest.both;
        const pair = (key: keyof typeof rows): number[] => [rows[key], columns[key]];
        const transposed = name === 'conv2dTranspose';
        const filters = transposed ? [outputs, inputs * groups] : [outputs * groups, inputs];
        const shapes: Record<string, Shape> = {
          x: inLayout([batch, inputs * groups, ...pair(transposed ? 'windows' : 'size')], layout),
          weight: reorder([...filters, ...pair('kernel')], 'OIHW', weightLayout),
        };
        if ('bias' in want) shapes.bias = [outputs * groups];
        if (deformation.length > 0) {
          const places = rule
            ? rest.both.map(({ size, stride }) => Math.ceil(size / stride))
            : pair('windows');
          shapes.offset = inLayout([batch, 2 * rows.kernel * columns.kernel, ...places], layout);
          shapes.mask = inLayout([batch, rows.kernel * columns.kernel, ...places], layout);
        }
        const pads = { top: rows.before, bottom: rows.after, left: columns.before, right: columns.after };
        const window = { stride: pair('stride'), dilation: pair('dilation'), padding: rule ?? pads };
        return { name, dtype, shapes, options: { layout, weightLayout, groups, ...window }, want, seed };
      });
  });
}

function regions(name: FunctionName): fc.Arbitrary<Recipe> {
  const aligns = name === 'roiAlign';
  return withSizes((sizes) =>
    fc
      .record({
        dtype: floatDTypes,
        x: fc.tuple(sizes, sizes, sizes, sizes),
        boxes: range(0, 3),
        options: fc.record({
          layout: layouts,
          outputSize: both(sizes.map((size) => size || 1)),
          spatialScale: fc.constantFrom(1, 1, 0, 5e-324, 1e-40, 1e-30, 2 ** 24, 1e39, Number.MAX_VALUE),
          ...(aligns && { aligned: fc.boolean(), samplingRatio: fc.constantFrom(0, 1, 64) }),
        }),
        want: wants(aligns ? ['x'] : ['x', 'rois']),
        seed: seeds,
      })
      .map(({ x, boxes, ...rest }) => ({
        name,
        shapes: { x: inLayout(x, rest.options.layout), rois: [boxes, 5] },
        ...rest,
      })),
  );
}

function shifts(name: 'temporalShift' | 'temporalShiftStep'): fc.Arbitrary<Recipe> {
  return withSizes((sizes) =>
    fc
      .record({
        dtype: floatDTypes,
        layout: layouts,
        x: fc.tuple(sizes, sizes, sizes, sizes),
        count: fc.oneof(sizes, huge),
        want: wants(['x']),
        seed: seeds,
      })
      .map(({ layout, x, count, ...rest }): Recipe => {
        if (name === 'temporalShiftStep') {
          const cache = inLayout(x.with(1, Math.min(count, x[1])), layout);
          return { name, shapes: { x: inLayout(x, layout), cache }, options: { layout }, ...rest };
        }
        const options = { layout, segments: x[0] || count, foldDiv: Math.max(count, 2) };
        return { name, shapes: { x: inLayout(x, layout) }, options, ...rest };
      }),
  );
}

function family(name: FunctionName, runs: number, recipes: fc.Arbitrary<Recipe>): Family {
  return { name, title: 'shapes', runs, recipes, forwardOnly: name === 'temporalShiftStep' };
}

export const HOSTILE_SHAPES: readonly Family[] = [
  ...(['conv2d', 'conv2dTranspose', 'deformableConv2d'] as const).map((name) =>
    family(name, 40, convolutions(name)),
  ),
  ...(['roiPoolWithArgmax', 'roiAlign'] as const).map((name) => family(name, 30, regions(name))),
  ...(['temporalShift', 'temporalShiftStep'] as const).map((name) => family(name, 10, shifts(name))),
];
