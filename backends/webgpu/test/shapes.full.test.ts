/** Shapes on the edges of this backend's own shaders, which a few generated cases could miss. */
import { expect } from 'vitest';
import { host, inLayout } from '../../../tools/conformance/src/host.js';
import { callsOf, dispatchesOn, expectAsReference, test, waves } from './support.js';

test('a small image with a long K goes by split-K', async ({ gpu, device }) => {
  const dispatches = callsOf(gpu, 'createBindGroup');
  await expectAsReference(device, {
    name: 'conv2d',
    inputs: { x: waves(2, 262, 5, 7), weight: waves(18, 131, 3, 3), bias: waves(18) },
    options: { groups: 2, padding: 1, activation: 'relu' },
  });
  await expectAsReference(device, {
    name: 'conv2dBackward',
    inputs: { dy: waves(2, 4, 5, 260), x: waves(2, 9, 11, 12), weight: waves(260, 12, 3, 3) },
    options: { stride: 2, layout: 'NHWC' },
    want: { x: 'new' },
  });
  // Each packs its weight, makes partial sums, and adds them up.
  expect(dispatches.length).toBe(6);
});

test.for(['NCHW', 'NHWC'] as const)(
  'so do small deformable and transposed layers in %s',
  async (layout, { gpu, device }) => {
    const dispatches = dispatchesOn(gpu);
    const image = (channels: number) => waves(...inLayout([1, channels, 5, 3], layout));
    const epilogue = { bias: waves(12), residual: image(12) };
    await expectAsReference(device, {
      name: 'deformableConv2d',
      inputs: { x: image(120), offset: image(18), mask: image(9), weight: waves(12, 120, 3, 3), ...epilogue },
      options: { padding: 1, layout, activation: 'relu' },
    });
    await expectAsReference(device, {
      name: 'conv2dTranspose',
      inputs: { x: image(260), weight: waves(260, 12, 3, 3), bias: waves(12) },
      options: { stride: 2, layout, activation: 'silu' },
    });
    expect(dispatches.length).toBe(6);
  },
);

test.for([
  [
    'conv2d',
    'NHWC',
    [2, 23, 5, 8],
    [8, 1, 9, 2],
    { groups: 8, stride: [3, 1], dilation: [2, 1], padding: 4 },
  ],
  ['conv2d', 'NCHW', [2, 5, 13, 3], [3, 5, 8, 1], { padding: [4, 0] }],
  ['conv2dTranspose', 'NCHW', [2, 5, 6, 3], [5, 1, 15, 3], { groups: 5, stride: 2, dilation: [3, 1] }],
] as const)(
  'a direct %s in %s slides a tall kernel down a ragged strip',
  ([name, layout, x, weight, options], { device }) =>
    expectAsReference(device, {
      name,
      inputs: { x: waves(...x), weight: waves(...weight) },
      options: { ...options, layout },
    }),
);

test('a deformable position never wraps round into the image', async ({ device }) => {
  const largest = 2 ** 31 - 1;
  // The three outputs start at columns -largest, 0 and largest, and each image has one offset for all of them.
  const offsets = [2 ** 31, -(2 ** 31), 2 ** 32, -(2 ** 32), 2 ** 32 - 256, 0.5];
  const offset = host(
    [6, 2, 1, 3],
    'float32',
    offsets.flatMap((by) => [0, 0, 0, by, by, by]),
  );
  await expectAsReference(device, {
    name: 'deformableConv2d',
    inputs: { x: waves(6, 1, 1, 300), offset, weight: host([1, 1, 1, 1], 'float32', [1]) },
    options: { stride: largest, padding: [0, largest] },
  });
});
