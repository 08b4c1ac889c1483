/** Pooling, resampling, suppression, and the convolutions' activations. */
import { generate, type HostTensor, inLayout, reorder, valuesOf } from '../../host.js';
import { type Draw, isFloat } from '../draw.js';
import { EVERY, type Family, FLOATS, families, type Sketch } from '../family.js';

const POOLED = [...FLOATS, 'uint8', 'int8', 'int32'] as const;
const ACTIVATIONS = [
  'silu',
  'gelu',
  'geluTanh',
  'hardSwish',
  'hardSigmoid',
  'tanh',
  'selu',
  'prelu',
  'relu6',
];
const COORDINATE_MODES = ['half-pixel-symmetric', 'pytorch-half-pixel', 'tf-half-pixel-for-nn', 'asymmetric'];

/** The reference's suppression is quadratic. */
const MOST_BOXES = 3000;

function both<T>(draw: (axis: number) => T): T[] {
  return [draw(0), draw(1)];
}

/** What a weight that is not finite makes of padding is unspecified. */
function finiteIf(isPadded: boolean, weight: HostTensor): HostTensor {
  const values = valuesOf(weight);
  return isPadded ? generate(weight, (i) => (Number.isFinite(values[i]) ? values[i] : 0)) : weight;
}

function sliding(d: Draw, dilates: boolean): Sketch {
  const common = d.pick([undefined, undefined, [2, 2], [3, 2], [3, 1], [5, 1]]);
  const kernelSize = both(() => common?.[0] ?? d.from(1, 4));
  const stride = both(() => common?.[1] ?? d.from(1, 3));
  const dilation = dilates && !common ? both(() => d.from(1, 2)) : undefined;
  const even = kernelSize.map((size) => d.from(0, size >> 1));
  const [[top, bottom], [left, right]] = kernelSize.map((size) => both(() => d.below(size + 1)));
  const padding = d.purpose.forPyTorch ? even : d.pick([even, even, { top, bottom, left, right }]);
  const x = d.image(dilation ? 7 : 5);
  return {
    inputs: { x },
    options: { kernelSize, stride, dilation, padding, ceilMode: d.flag(), layout: d.layout },
  };
}

function resize(d: Draw): Sketch {
  // PyTorch's antialias gives a result of one column the same value in every row.
  const least = d.purpose.forPyTorch ? 2 : 1;
  const x = d.image(2 * least, d.purpose.budget / 2);
  const lengths = reorder(x.shape, d.layout, 'HW');
  const modes = ['nearest', 'bilinear', 'bicubic', 'nearest-exact', 'bilinear'];
  // Bytes would round a filter's near-ties either way.
  const mode = isFloat(d.dtype) ? d.cycle(modes) : d.pick(['nearest', 'nearest-exact']);
  const size = lengths.map((length) => d.from(least, 2 * length));
  const extent = d.flag() ? { size } : { scaleFactor: d.pick([2, 2, 0.5, 1.5, [3, 0.75]]) };
  const ofPyTorch = mode.startsWith('nearest') ? [{}] : [{}, { alignCorners: true }, { antialias: true }];
  const ofOnnx = [
    { coordinateMode: d.pick(COORDINATE_MODES), excludeOutside: d.flag() },
    { coordinateMode: 'tf-crop-and-resize', roi: [-0.25, 0.25, 0.75, 1.25], extrapolationValue: 1 },
  ];
  const rule = d.pick(d.purpose.forPyTorch ? ofPyTorch : [...ofPyTorch, ...ofPyTorch, ...ofOnnx]);
  return { inputs: { x }, options: { mode, ...extent, ...rule, layout: d.layout } };
}

function gridSample(d: Draw): Sketch {
  const x = d.image(1, d.purpose.budget / 4);
  const [batch, channels] = reorder(x.shape, d.layout, 'NC');
  const points = d.filled(2, Math.max(6, d.purpose.budget / 8 / channels));
  // Positions are exact in float32, so no rounding moves one across a pixel's edge. Odd 256ths are on none.
  const onGrid = (value: number): number => (2 * Math.round(value * 48) + 1) / 256;
  const grid = d.tensor([batch, ...points, 2], onGrid, isFloat(d.dtype) ? d.dtype : 'float32');
  const mode = isFloat(d.dtype) ? d.pick(['bilinear', 'bilinear', 'bicubic', 'nearest']) : 'nearest';
  const paddingMode = d.cycle(['zeros', 'border', 'reflection']);
  return { inputs: { x, grid }, options: { mode, paddingMode, alignCorners: d.flag(), layout: d.layout } };
}

function suppression(d: Draw, hasClasses: boolean): Sketch {
  const batch = d.pick([[], [], [3], [2, 1]]);
  const [count] = d.filled(1, Math.min(MOST_BOXES, d.purpose.budget / 4));
  const boxFormat = d.cycle(['xyxy', 'xywh', 'cxcywh', 'diagonal']);
  // Boxes on a coarse grid overlap much, and often by exactly the threshold.
  let corner = 0;
  const boxes = d.tensor(
    [...batch, count, 4],
    (value) => Math.round(value) / 2 + (corner++ % 4 < 2 ? 2 : 6.5),
  );
  const classes = hasClasses ? d.indices([...batch, count], 2) : undefined;
  const limits = { maxOutputs: d.maybe(d.from(0, count + 2)), scoreThreshold: d.maybe(-1) };
  return {
    inputs: { boxes, scores: d.tensor([...batch, count]), classes },
    options: { iouThreshold: d.pick([0, 0.25, 0.5, 0.5, 0.75, 1]), boxFormat, ...limits },
  };
}

/** Each is 3x3 or 1x1 and keeps the image's size: dense, or depthwise. */
function convolution(name: string): Family['draw'] {
  return (d) => {
    const { layout } = d;
    const [side, isDepthwise] = [d.pick([1, 3, 3]), d.below(4) === 0];
    const [channels, ...sizes] = d.filled(3, d.purpose.budget / 2);
    const [batch, outputs] = [d.from(1, 2), Math.min(channels, 129)];
    const inputs = isDepthwise ? outputs : d.pick([1, 3, 16]);
    const image = (depth: number): readonly number[] => inLayout([batch, depth, ...sizes], layout);
    const filters = isDepthwise
      ? [outputs, 1]
      : name === 'conv2dTranspose'
        ? [inputs, outputs]
        : [outputs, inputs];
    // Every sum is then exact, and falls on the same side of each kink.
    const coarse = (step: number) => (value: number) => Math.round(value) * step;
    const activation = d.cycle(ACTIVATIONS);
    const fraction = (): number => d.pick([-0.5, 0.25, 0.5]);
    return {
      inputs: {
        x: d.tensor(image(inputs), coarse(0.5)),
        offset:
          name === 'deformableConv2d'
            ? generate({ shape: image(2 * side * side), dtype: d.dtype }, fraction)
            : undefined,
        weight: finiteIf(side > 1, d.tensor([...filters, side, side], coarse(0.25))),
        bias: d.maybe(d.tensor([outputs], coarse(0.5))),
        residual: d.maybe(d.tensor(image(outputs), coarse(0.5))),
        slope: activation === 'prelu' ? d.tensor([d.pick([outputs, outputs, 1])]) : undefined,
      },
      options: { activation, padding: side >> 1, groups: isDepthwise ? outputs : 1, layout },
    };
  };
}

function adaptive(d: Draw): Sketch {
  const outputSize = d.pick([1, both(() => d.from(1, 7)), both(() => d.from(1, 7))]);
  return {
    inputs: { x: d.image(2, Math.min(d.purpose.budget, 50_000)) },
    options: { outputSize, layout: d.layout },
  };
}

export const IMAGES: readonly Family[] = [
  families('maxPool2d', POOLED, 'exact', 4, (d) => sliding(d, true)),
  families('maxPool2dWithIndices', POOLED, 'exact', 2, (d) => sliding(d, true)),
  families('avgPool2d', FLOATS, 'largest', 6, (d) => {
    const { inputs, options } = sliding(d, !d.purpose.forPyTorch);
    const divisor = d.cycle([
      {},
      { countIncludePad: false },
      { countIncludePad: false },
      {},
      { divisorOverride: 5 },
    ]);
    return { inputs, options: { ...options, ...divisor } };
  }),
  families('adaptiveAvgPool2d', FLOATS, 'largest', 3, adaptive),
  families('adaptiveMaxPool2d', POOLED, 'exact', 2, adaptive),
  families('resize', EVERY, 'largest', 10, resize),
  families('gridSample', [...FLOATS, 'int32', 'uint8'], 'largest', 9, gridSample),
  families('nms', FLOATS, 'exact', 4, (d) => suppression(d, false)),
  families('batchedNms', FLOATS, 'exact', 2, (d) => suppression(d, true)),
  families('conv2d', FLOATS, 'largest', ACTIVATIONS.length, convolution('conv2d')),
  families('conv2dTranspose', FLOATS, 'largest', 3, convolution('conv2dTranspose')),
  families('deformableConv2d', FLOATS, 'largest', 3, convolution('deformableConv2d')),
].flat();
