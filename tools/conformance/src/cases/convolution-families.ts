import fc from 'fast-check';
import { type Convolution, convolutions, type Ranges } from './convolution.js';
import { both, channels, type Family, range, square } from './recipe.js';

const { constant, constantFrom } = fc;
const ONE = constant(1);
const ONES = square(ONE);

const EVERY_OPTION: Ranges = { groups: range(1, 3) };

const DENSE: Ranges = { inputs: channels(3, 70), outputs: channels(5, 140), places: both(range(1, 14)) };

const POINTWISE: Ranges = {
  inputs: channels(1, 300),
  outputs: channels(1, 140),
  places: both(range(1, 24)),
  kernel: ONES,
  stride: square(constantFrom(1, 1, 2)),
  padding: constantFrom([0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 2]),
};

const DEPTHWISE: Ranges = {
  groups: channels(2, 100),
  inputs: ONE,
  outputs: constantFrom(1, 1, 1, 2, 3),
  places: both(range(1, 36)),
  kernel: fc.oneof(square(constantFrom(3, 3, 5, 7)), both(range(1, 5))),
  stride: square(constantFrom(1, 1, 2, 3)),
};

/** Wide layers at stride 1, where transforming tiles of pixels pays. */
const WINOGRAD: Ranges = {
  batch: range(1, 2),
  inputs: channels(16, 72),
  outputs: channels(16, 72),
  places: both(range(3, 26)),
  kernel: square(constant(3)),
  stride: ONES,
  dilation: square(constantFrom(1, 1, 1, 2, 3)),
  budget: constant(1e7),
};

const LARGE_IMAGES: Ranges = { inputs: range(1, 6), outputs: range(1, 9), places: both(range(40, 150)) };

/** A title, the runs, and the sizes. */
type Row = readonly [string, number, Ranges];

/** A kernel's side, the side of the outputs that fill a Winograd tile, and enough images for that tile to win. */
const WHOLE_TILES: readonly Row[] = [
  [2, 3, 40],
  [3, 2, 30],
  [2, 5, 24],
  [4, 3, 12],
  [5, 2, 12],
].flatMap(([kernel, side, batch]) =>
  (['float32', 'float64'] as const).map(
    (dtype): Row => [
      `${kernel}x${kernel} to ${side}x${side}, ${dtype}`,
      2,
      {
        dtype: constant(dtype),
        batch: constant(batch),
        inputs: range(61, 64),
        outputs: range(61, 64),
        places: square(constant(side)),
        kernel: square(constant(kernel)),
        stride: ONES,
        dilation: ONES,
        padding: constant([0, 0, 0, 0]),
        budget: constant(1e7),
      },
    ],
  ),
);

const FEW_OUTPUTS: Ranges = {
  groups: constantFrom(1, 1, 2),
  inputs: constantFrom(16, 32, 64, 1040),
  outputs: range(1, 4),
};

const PLAIN: readonly Row[] = [
  ['small, every option', 100, EVERY_OPTION],
  ['dense', 24, DENSE],
  ['wide groups', 12, { ...DENSE, groups: range(2, 4), inputs: channels(7, 33), outputs: channels(7, 33) }],
  ['long sums', 10, { inputs: channels(200, 600), outputs: channels(1, 70), kernel: both(range(1, 3)) }],
  ['many outputs', 8, { inputs: range(1, 20), outputs: channels(190, 530), kernel: both(range(1, 3)) }],
  ['1x1', 24, POINTWISE],
  ['depthwise', 36, DEPTHWISE],
  [
    'narrow groups',
    24,
    {
      ...DEPTHWISE,
      groups: range(2, 20),
      inputs: range(2, 8),
      outputs: range(1, 8),
      places: both(range(1, 18)),
    },
  ],
  [
    '3 input channels',
    12,
    {
      inputs: constant(3),
      outputs: channels(8, 70),
      kernel: square(constantFrom(3, 5, 7)),
      places: both(range(4, 40)),
    },
  ],
  [
    '1 to 4 output channels',
    16,
    { inputs: channels(8, 70), outputs: range(1, 4), places: both(range(4, 40)) },
  ],
  ['few outputs of whole vectors', 16, FEW_OUTPUTS],
  [
    'one pixel',
    10,
    {
      ...POINTWISE,
      batch: ONE,
      inputs: channels(250, 600),
      outputs: channels(1, 300),
      places: ONES,
      stride: ONES,
      padding: constant([0, 0, 0, 0]),
    },
  ],
  [
    'few outputs of wide windows',
    16,
    {
      inputs: channels(1, 40),
      outputs: constantFrom(1, 1, 2, 3, 3, 7),
      kernel: both(range(2, 9)),
      stride: fc.oneof(ONES, both(range(1, 4))),
      dilation: fc.tuple(range(1, 2), ONE),
      places: both(range(1, 60)),
    },
  ],
  [
    'a signal from its frames',
    4,
    {
      inputs: constantFrom(17, 34, 130),
      outputs: range(1, 2),
      kernel: fc.tuple(ONE, constantFrom(64, 100, 256)),
      stride: fc.tuple(ONE, constantFrom(1, 16, 25, 64)),
      dilation: ONES,
      places: fc.tuple(ONE, range(20, 300)),
    },
  ],
  [
    'few outputs of very long sums',
    6,
    {
      ...FEW_OUTPUTS,
      inputs: constantFrom(1040, 2064),
      kernel: square(constant(3)),
      places: both(range(1, 4)),
    },
  ],
  [
    'one input past a power of two',
    6,
    {
      ...POINTWISE,
      inputs: constantFrom(129, 257, 513),
      outputs: range(170, 200),
      places: both(range(2, 5)),
    },
  ],
  [
    'wide dilation',
    6,
    {
      inputs: range(2, 5),
      places: both(range(60, 80)),
      kernel: square(constant(3)),
      dilation: both(range(20, 40)),
      padding: constant('same'),
    },
  ],
  ['3x3, wide', 14, WINOGRAD],
  [
    '2x2 to 5x5, wide',
    12,
    { ...WINOGRAD, kernel: fc.oneof(square(constantFrom(2, 4, 5)), both(range(1, 5))) },
  ],
  [
    'stride 2, wide',
    10,
    { ...WINOGRAD, kernel: square(constantFrom(3, 4, 4, 6)), stride: square(constant(2)), dilation: ONES },
  ],
  [
    '3x3, large and wide',
    3,
    {
      ...WINOGRAD,
      inputs: channels(16, 33),
      outputs: channels(16, 33),
      places: both(range(40, 70)),
      budget: constant(2e7),
    },
  ],
  ...[4, 16].map(
    (size): Row => [
      `${size}x${size} patches`,
      5,
      {
        inputs: range(1, 4),
        outputs: channels(3, 70),
        kernel: square(constant(size)),
        stride: square(constant(size)),
        dilation: ONES,
      },
    ],
  ),
  [
    'kernel smaller than stride',
    12,
    { ...DENSE, inputs: channels(1, 20), kernel: both(range(1, 3)), stride: both(range(3, 5)) },
  ],
  ['large images', 8, LARGE_IMAGES],
  ['large images, depthwise', 5, { ...DEPTHWISE, groups: range(2, 20), places: both(range(40, 150)) }],
  ['long rows', 8, { ...LARGE_IMAGES, groups: range(1, 2), places: fc.tuple(range(1, 3), range(300, 3000)) }],
  ['long columns', 5, { ...LARGE_IMAGES, places: fc.tuple(range(200, 1200), range(1, 3)) }],
  [
    'large batches',
    12,
    { batch: range(4, 9), inputs: channels(1, 24), outputs: channels(1, 33), budget: constant(3e6) },
  ],
];

/** The reference is slowest per multiply-add here. */
const SAMPLED: Ranges = { budget: constant(1e6), kernel: both(range(1, 3)) };

const DEFORMABLE: readonly Row[] = [
  ['small, every option', 80, EVERY_OPTION],
  ['dense', 20, { ...DENSE, ...SAMPLED }],
  [
    'several tiles',
    12,
    { ...SAMPLED, inputs: channels(1, 20), outputs: channels(1, 20), places: both(range(9, 26)) },
  ],
  [
    'many outputs',
    8,
    { ...SAMPLED, inputs: range(1, 4), outputs: range(100, 128), places: both(range(9, 14)) },
  ],
  [
    'groups that do not nest',
    24,
    { ...SAMPLED, groups: range(2, 4), inputs: constantFrom(3, 6, 10, 12, 15, 18) },
  ],
  ['depthwise', 8, { ...DEPTHWISE, ...SAMPLED, groups: channels(2, 40), places: both(range(1, 14)) }],
  ['1x1', 10, { ...POINTWISE, budget: constant(1e6) }],
  ['long sums', 6, { ...SAMPLED, inputs: channels(100, 300), outputs: channels(1, 70) }],
  ['5x5 and 7x7', 6, { inputs: channels(1, 20), kernel: square(constantFrom(5, 7)), budget: constant(5e5) }],
  ['large images', 4, { ...LARGE_IMAGES, ...SAMPLED, inputs: range(1, 3), budget: constant(4e5) }],
  ['large batches', 8, { ...SAMPLED, batch: range(4, 9) }],
  ['few outputs of whole vectors', 6, { ...FEW_OUTPUTS, ...SAMPLED }],
  [
    'several slabs of columns',
    2,
    {
      batch: constant(2),
      inputs: ONE,
      outputs: range(1, 3),
      places: both(range(53, 56)),
      kernel: square(constant(7)),
      stride: ONES,
    },
  ],
];

const INTEGERS: readonly Row[] = (['int8', 'int32', 'int64'] as const).flatMap((dtype) => {
  const typed: Ranges = { dtype: constant(dtype), budget: constant(dtype === 'int64' ? 4e5 : 2e6) };
  return Object.entries({
    small: EVERY_OPTION,
    dense: DENSE,
    '1x1': POINTWISE,
    depthwise: DEPTHWISE,
    '3x3, wide': WINOGRAD,
    'few outputs': FEW_OUTPUTS,
    'narrow groups': { groups: range(2, 20), inputs: range(1, 4), outputs: range(1, 4) },
  }).map(([title, ranges]): Row => [`${dtype}, ${title}`, 6, { ...ranges, ...typed }]);
});

function familiesOf(name: Convolution, rows: readonly Row[], forwardOnly = false): Family[] {
  return rows.map(([title, runs, ranges]) => ({
    name,
    title,
    runs,
    forwardOnly,
    recipes: convolutions(name, ranges),
  }));
}

export const CONVOLUTION_FAMILIES: readonly Family[] = [
  ...familiesOf('conv2d', PLAIN),
  ...familiesOf('conv2d', WHOLE_TILES),
  ...familiesOf('conv2d', INTEGERS, true),
  ...familiesOf('conv2dTranspose', PLAIN),
  ...familiesOf('deformableConv2d', DEFORMABLE),
];
