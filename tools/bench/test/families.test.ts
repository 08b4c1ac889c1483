import { createDevice } from '@visionops/core';
import { expect, test } from 'vitest';
import { selectFamilyLayers } from '../src/families/layers.js';
import { measureFamilyLayer } from '../src/families/measure.js';
import { familyTables } from '../src/families/tables.js';
import { hostTensor } from '../src/host-tensor.js';
import { parseSettings } from '../src/settings.js';

const device = await createDevice();
const [squeeze] = selectFamilyLayers(/efficientnet-squeeze/);
const tiny = { ...squeeze, inputs: { x: [1, 2, 3, 4] } };

test('a filter picks one family', () => {
  const { familyLayers } = parseSettings(['--families', '--filter', 'pooling']);
  expect([...new Set(familyLayers.map(({ family }) => family))]).toEqual(['pooling']);
  expect(() => parseSettings(['--families', '--filter', 'nothing'])).toThrow('no layer of --families');
  expect(() => parseSettings(['--families', '--pass', 'backward'])).toThrow('takes no --pass');
});

test('an image layer runs in both layouts, with its axes moved, and beside a copy', async () => {
  const { timings } = await measureFamilyLayer(tiny, { device }, 1);
  expect(timings.map(({ contender, layout }) => `${contender} ${layout}`)).toEqual([
    'ours NCHW',
    'ours NHWC',
    'copy NCHW',
  ]);
});

test('a peer with other results stops the layer', async () => {
  const y = hostTensor(Float32Array.of(5, 5), [1, 2, 1, 1]);
  const pytorch = { load: async () => ({ results: async () => ({ y }), dispose() {} }) };
  await expect(measureFamilyLayer(tiny, { device, pytorch }, 1)).rejects.toThrow('PyTorch NCHW disagrees');
});

test("the summary has each family's means, and its worst layers", () => {
  const layer = (name, times) => ({
    family: 'pooling',
    name,
    op: 'maxPool2d',
    timings: Object.entries(times).map(([key, milliseconds]) => {
      const [contender, layout = 'NCHW'] = key.split(' ');
      return { contender, layout, milliseconds };
    }),
  });
  const tables = familyTables([
    layer('a', { ours: 4, PyTorch: 2, ORT: 3, 'ours NHWC': 1, 'PyTorch NHWC': 8, copy: 2 }),
    layer('b', { ours: 1, PyTorch: 9, ORT: 2 }),
  ]);
  expect(tables.at(-1).rows).toEqual([
    {
      family: 'pooling',
      'geometric mean': '2.00x',
      'in the better layout': '2.00x',
      worst: '0.50x a NCHW',
      'most over a copy': '2.00x a NCHW',
    },
  ]);
});
