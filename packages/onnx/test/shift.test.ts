import { expect, test } from 'vitest';
import { floats, longs, model, node } from './build.js';
import { open } from './support.js';

const [CLIPS, FRAMES, CHANNELS, WIDTH] = [2, 3, 7, 6];
const COUNT = CLIPS * FRAMES * CHANNELS * WIDTH;
const x = floats(
  Array.from({ length: COUNT }, (_, i) => i + 1),
  [CLIPS * FRAMES, CHANNELS, 2, 3],
);

/** A run of channels, and the frame that it takes its values from, counted from its own. */
type Part = [from: number, to: number, shift: number];

const constant = (name: string, values: number[]) => node('Constant', '', name, { value_ints: values });

/** Ways to put `count` frames of zeros before or after `${name}_cut`. */
const SPELLINGS = {
  pads: (name, [, , shift]: Part) => [
    constant(`${name}_pads`, [0, Math.max(-shift, 0), 0, 0, 0, Math.max(shift, 0), 0, 0]),
    node('Pad', `${name}_cut ${name}_pads`, name),
  ],
  'stored zeros': (name, [from, to, shift]: Part) => {
    const shape = [CLIPS, Math.abs(shift), to - from, WIDTH];
    return [
      node('Constant', '', `${name}_zeros`, {
        value: floats(Array(shape.reduce((a, b) => a * b)).fill(0), shape),
      }),
      joined(name, shift),
    ];
  },
  'computed zeros': (name, [from, to, shift]: Part) => [
    constant(`${name}_shape`, [CLIPS, Math.abs(shift), to - from, WIDTH]),
    node('ConstantOfShape', `${name}_shape`, `${name}_zeros`),
    joined(name, shift),
  ],
  'a difference': (name, [, , shift]: Part) => [
    node('Sub', `${name}_all ${name}_all`, `${name}_blank`),
    constant(`${name}_count`, [Math.abs(shift)]),
    node('Slice', `${name}_blank zero ${name}_count one`, `${name}_zeros`),
    joined(name, shift),
  ],
};

function joined(name: string, shift: number): Uint8Array {
  return node('Concat', shift > 0 ? `${name}_cut ${name}_zeros` : `${name}_zeros ${name}_cut`, name, {
    axis: 1,
  });
}

async function shifted(spelling: string, parts: Part[]) {
  const nodes = parts.flatMap((part, index) => {
    const [from, to, shift] = part;
    const name = `part${index}`;
    const channels = [
      constant(`${name}_from`, [from]),
      constant(`${name}_to`, [to]),
      node('Slice', `clips ${name}_from ${name}_to two`, shift ? `${name}_all` : name),
    ];
    if (shift === 0) return channels;
    const bounds = [
      constant(`${name}_first`, [Math.max(shift, 0)]),
      constant(`${name}_last`, [shift < 0 ? shift : 2 ** 63]),
    ];
    return [
      ...channels,
      ...bounds,
      node('Slice', `${name}_all ${name}_first ${name}_last one`, `${name}_cut`),
      ...SPELLINGS[spelling](name, part),
    ];
  });
  const names = parts.map((_, index) => `part${index}`).join(' ');
  nodes.push(
    node('Reshape', 'x shape', 'clips'),
    node('Concat', names, 'joined', { axis: 2 }),
    node('Mul', 'joined gain', 'y'),
  );
  const initializers = {
    shape: longs([CLIPS, FRAMES, CHANNELS, WIDTH]),
    zero: longs([0]),
    one: longs([1]),
    two: longs([2]),
    gain: floats([1]),
  };
  const { run, log } = await open(model({ inputs: { x: x.shape }, initializers, nodes }));

  const sources = parts.flatMap(([from, to, shift]) =>
    Array.from({ length: to - from }, (_, i) => [from + i, shift]),
  );
  const expected = Array.from({ length: COUNT }, (_, i) => {
    const row = Math.floor(i / WIDTH / CHANNELS);
    const [channel, shift] = sources[Math.floor(i / WIDTH) % CHANNELS];
    const frame = (row % FRAMES) + shift;
    return frame < 0 || frame >= FRAMES
      ? 0
      : x.values[((row + shift) * CHANNELS + channel) * WIDTH + (i % WIDTH)];
  });
  expect((await run({ x })).y).toEqual(expected);
  return log.kernels.filter((id) => /shift/i.test(id)).length;
}

test.for(Object.keys(SPELLINGS))('a shift that is padded with %s is one kernel', async (spelling) => {
  expect(
    await shifted(spelling, [
      [0, 2, 1],
      [2, 4, -1],
      [4, 7, 0],
    ]),
  ).toBe(1);
  expect(
    await shifted(spelling, [
      [0, 1, -1],
      [1, 3, 1],
      [3, 7, 0],
    ]),
  ).toBe(1);
  expect(
    await shifted(spelling, [
      [0, 3, -1],
      [3, 7, 1],
    ]),
  ).toBe(1);
});

test.for([
  [
    'by two frames',
    [
      [0, 2, 2],
      [2, 4, -2],
      [4, 7, 0],
    ],
  ],
  [
    'one way',
    [
      [0, 2, 1],
      [2, 4, 1],
      [4, 7, 0],
    ],
  ],
  [
    'of unequal parts',
    [
      [0, 3, 1],
      [3, 4, -1],
      [4, 7, 0],
    ],
  ],
  [
    'that reorders the channels',
    [
      [2, 4, 1],
      [0, 2, -1],
      [4, 7, 0],
    ],
  ],
  [
    'of all three parts',
    [
      [0, 2, 1],
      [2, 4, -1],
      [4, 7, 1],
    ],
  ],
] as [string, Part[]][])('a shift %s stays as it is spelt', async ([, parts]) => {
  expect(await shifted('pads', parts)).toBe(0);
});
