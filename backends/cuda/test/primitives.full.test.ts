/** The primitives' launches and blocks, counted; and the paths that the conformance suite's sizes do not reach. */
import { describe, expect, test } from 'vitest';
import { compared } from './comparing.js';
import { emulatedDriver, evaluate, evaluateTraced } from './support.js';

const LAYERS = `
  const { compile } = await import('@visionops/compile');
  const { add, cast, gelu, mul, relu, sigmoid, sin, tanh } = await import('@visionops/elementwise');
  const { linear, matmul } = await import('@visionops/matmul');
  const { batchedNms } = await import('@visionops/nms');
  const { layerNorm, softmax } = await import('@visionops/normalization');
  const { adaptiveAvgPool2d, maxPool2d } = await import('@visionops/pooling');
  const { concat, indexSelect, scatter, slice, transpose } = await import('@visionops/rearrange');
  const { cumsum, sum, topk } = await import('@visionops/reduce');
  const { resize } = await import('@visionops/resample');
  const fused = (fn, inputs) => [compile((given) => ({ y: fn(given) }))(inputs).y];
`;

type Skip = (reason: string) => never;

/** Holds a layer to the reference, and gives its launches as `kernel xBLOCKS`. Set-up and conversions are left out. */
async function launchesOf(
  skip: Skip,
  layer: string,
  { dtype = 'float32', tf32 = false, processors = 132 } = {},
) {
  const machine = { EMULATED_PROCESSORS: String(processors) };
  const { error, launches } = await compared(skip, { dtype, tf32 }, layer, machine, LAYERS);
  expect(error).toBeLessThan(dtype === 'float16' || tf32 ? 2e-3 : 1e-5);
  return launches(/^(?!upload_table|fill|pack_)/).map(({ kernel, blocks }) => `${kernel} x${blocks}`);
}

const namesOf = (launches: string[]) => launches.map((launch) => launch.split(' ')[0]);

describe('map and reduce', () => {
  test('a fused chain is one launch, with four elements to a thread', async ({ skip }) => {
    const layer = `
      const inputs = { x: tensor([2, 16, 16, 32]), scale: tensor([32]), other: tensor([2, 16, 16, 32]) };
      return fused(({ x, scale, other }) => mul(gelu(add(mul(x, scale), other)), sigmoid(x)), inputs);`;
    expect(await launchesOf(skip, layer)).toEqual([`map_f32 x${(2 * 16 * 16 * 32) / 4 / 256}`]);
  });

  test('a program with more live values than shared memory holds keeps them in global memory', async ({
    skip,
  }) => {
    const layer = `
      return fused(({ x }) => {
        const terms = Array.from({ length: 15 }, (_, i) => sin(mul(x, i / 8)));
        return add(terms.reduce((a, b) => add(a, b)), terms.reduceRight((a, b) => add(mul(a, 0.5), b)));
      }, { x: tensor([5000]) });`;
    // Five blocks' work, in the two that one multiprocessor is given.
    expect(await launchesOf(skip, layer, { processors: 1 })).toEqual(['map_f32 x2']);
  });

  test.for([
    ['short rows share a warp', 'softmax(tensor([4096, 8]))', 1, ['x32']],
    ['a busy card gives a row one warp', 'layerNorm(tensor([64, 512]))', 1, ['x8']],
    ['an idle card gives it more threads', 'layerNorm(tensor([64, 512]))', 132, ['x32']],
    ['columns are read across', 'softmax(tensor([2, 16, 4096]), { axis: 1 })', 1, ['x8']],
    ['one long row is split', 'sum(tensor([131072]))', 132, ['x16', 'x1']],
    ['so is each pass of a softmax', 'softmax(tensor([2, 32768]))', 132, ['x8', 'x8', 'x8']],
    ['and so are long columns', 'sum(tensor([4096, 30]), { axis: 0 })', 132, ['x16', 'x1']],
  ] as const)('%s', async ([, call, processors, blocks], { skip }) => {
    const launches = await launchesOf(skip, `return [${call}];`, { processors });
    expect(launches).toEqual(blocks.map((count) => `reduce_f32 ${count}`));
  });

  test('a sum of millions of equal terms does not drift', async ({ skip }) => {
    const body = `${LAYERS}
      const device = await createDevice(cuda());
      const x = device.tensor(new Float32Array(1 << 22).fill(0.1), [1 << 22]);
      const totals = [await sum(x).read(), await cumsum(x, { axis: 0 }).read()].map((values) => values.at(-1));
      await device.close();
      return totals.map((total) => Math.abs(total / (Math.fround(0.1) * (1 << 22)) - 1));`;
    const errors = await evaluate({ ...(await emulatedDriver(skip)), EMULATED_PROCESSORS: '1' }, body);
    expect(errors.map((error: number) => error < 2e-5)).toEqual([true, true]);
  });

  test("a plan's tables are uploaded once", async ({ skip }) => {
    const body = `${LAYERS}
      const device = await createDevice(cuda());
      const x = noise(device, 1, 1, 2, 300);
      const run = async () => (await traced(device, () => resize(x, { size: [2, 700], mode: 'bilinear' }))).kernels;
      const all = [await run(), await run()];
      await device.close();
      return all.map((kernels) => kernels.map(({ kernel }) => kernel));`;
    const [first, second] = await evaluateTraced(await emulatedDriver(skip), body);
    expect(first).toContain('upload_table');
    expect(second).toEqual(['window_f32']);
  });
});

describe('copies, windows and indexing', () => {
  test.for([
    // 1,024 units of 16 bytes to a block.
    ['concat([1, 2, 3].map(() => tensor([128, 64])), { axis: 1 })', ['strided_copy x6']],
    ['concat(Array.from({ length: 9 }, (_, i) => tensor([i + 1])))', ['strided_copy x8', 'strided_copy x1']],
    ['transpose(tensor([3, 70, 33]), { axes: [0, 2, 1] })', ['transpose_tiles x18']],
    ["maxPool2d(tensor([1, 32, 32, 64]), { kernelSize: 2, layout: 'NHWC' })", ['window_f32 x16']],
    // A block for each of the few, large windows.
    ['adaptiveAvgPool2d(tensor([1, 2, 100, 100], (i) => i), { outputSize: [2, 3] })', ['window_f32 x12']],
    [
      "indexSelect(tensor([9, 256]), cast(tensor([16], (i) => i - 8), { dtype: 'int32' }))",
      ['map_f32 x1', 'gather_units x4'],
    ],
    ['cumsum(tensor([40000], (i) => i % 3), { axis: 0 })', ['scan_f32 x5', 'scan_f32 x1', 'scan_f32 x5']],
    [
      'cumsum(tensor([1100, 8], (i) => i % 3), { axis: 0 })',
      [2, 1, 1, 1, 2].map((blocks) => `scan_f32 x${blocks}`),
    ],
  ] as const)('%s', async ([call, launches], { skip }) => {
    expect(await launchesOf(skip, `return [${call}];`)).toEqual(launches);
  });

  test.for([3, 4])(
    'a picture of %i channels is shrunk straight from its bytes',
    async (channels, { skip }) => {
      const prelude = `
      const { call } = await import('@visionops/core/operator');
      const { lowered, windowOfBytes } = await import('@visionops/core/primitives');
      const taps = { size: 5, at: (i) => ({ first: 2 * i - 1, count: 3, weight: (tap) => 1 / (tap + 2) }) };
      const lower = ({ x }) => ({ y: windowOfBytes(x, { axis: 1, rows: taps, columns: taps }) });
      const shrink = lowered({ name: 'shrink', inputs: { x: 'required' }, options: {}, lower });`;
      const layer = `return [call(shrink, { x: tensor([1, 9, 10, ${channels}], (i) => (i * i) % 256) }, {}).y];`;
      const { error, names } = await compared(skip, { dtype: 'uint8' }, layer, {}, prelude);
      expect(error).toBeLessThan(1e-6);
      expect(names.filter((name) => name !== 'upload_table')).toEqual(['window_f32']);
    },
  );

  test.for(['float32', 'float64', 'int32', 'int64'])(
    '%s updates that collide are all applied',
    async (dtype, { skip }) => {
      const layer = `
      const [x, index] = [tensor([7], (i) => i + 1), cast(tensor([600], (i) => (i * i) % 9), { dtype: 'int32' })];
      const updates = tensor([600], (i) => (i % 100 === 3 ? -2 : 1));
      const ordered = tensor([600], (i) => i);
      return [scatter(x, index, ordered), ...['sum', 'prod', 'amin', 'amax'].map((reduce) => scatter(x, index, updates, { reduce }))];`;
      const scatters = namesOf(await launchesOf(skip, layer, { dtype })).filter((name) =>
        name.startsWith('scatter'),
      );
      expect(scatters).toEqual([
        'scatter_claim',
        'scatter_replace',
        ...Array(4).fill(`scatter_${dtype[0]}${dtype.slice(-2)}`),
      ]);
    },
  );
});

describe('selection', () => {
  test.for([
    ['float32', 3000, 'merge_runs_32'],
    ['float64', 10, 'merge_runs_64'],
  ] as const)('a long line of %s is sorted in five runs and merged', async ([dtype, k, merge], { skip }) => {
    const layer = `return [topk(tensor([2, 9000], (i) => Math.round(99 * Math.sin(i * i))), { k: ${k} }).indices];`;
    const { error, names } = await compared(skip, { dtype }, layer, {}, LAYERS);
    expect(error).toBe(0);
    expect(names.filter((name) => name.startsWith('merge'))).toEqual(Array(3).fill(merge));
  });

  test('short lines share a block', async ({ skip }) => {
    const launches = await launchesOf(skip, 'return [topk(tensor([512, 7]), { k: 2 }).indices];');
    expect(launches[0]).toBe('sort_runs_32 x2');
  });

  test('NMS is a sort and one launch', async ({ skip }) => {
    const layer = `
      const boxes = tensor([700, 4], (i) => 40 * Math.sin(((i >> 2) + (i & 1)) ** 2) + (i & 2) * 9);
      const classes = cast(tensor([700], (i) => i % 3), { dtype: 'int64' });
      return Object.values(batchedNms(boxes, tensor([700]), classes, { iouThreshold: 0.4, maxOutputs: 700 }));`;
    expect(await launchesOf(skip, layer)).toEqual(['map_f32 x1', 'sort_runs_32 x1', 'nms_f32 x1']);
  });
});

describe('matrix products', () => {
  test.for([
    [{ dtype: 'float32' }, /^gemm_f32/],
    [{ dtype: 'float16' }, /^gemm_f16/],
    [{ tf32: true }, /^gemm_tf32/],
  ] as const)('with %o, a batch is read in place, in one launch', async ([options, kernel], { skip }) => {
    const layer = 'return [matmul(tensor([2, 3, 50, 32]), tensor([2, 3, 32, 24]))];';
    expect(await launchesOf(skip, layer, options)).toEqual([expect.stringMatching(kernel)]);
  });

  test("a linear layer's weight is transposed once, and a long K is split", async ({ skip }) => {
    const layer =
      'const [x, weight] = [tensor([1, 1024]), tensor([40, 1024])]; return [linear(x, weight), linear(x, weight)];';
    const product = ['gemm_f32_64x64 x8', 'rearrange_f32 x2'];
    expect(await launchesOf(skip, layer)).toEqual(['transpose_tiles x64', ...product, ...product]);
  });

  test('a batch with a split K, whose results are written into a concatenation', async ({ skip }) => {
    const layer = `
      const inputs = { a: tensor([3, 5, 601]), b: tensor([3, 601, 7]), c: tensor([3, 5, 2]) };
      return fused(({ a, b, c }) => concat([c, relu(matmul(a, b))], { axis: 2 }), inputs);`;
    expect(namesOf(await launchesOf(skip, layer))).toContain('rearrange_f32');
  });

  test.for([
    ['silu', 'float32', []],
    ['gelu', 'float16', []],
    ['hardSwish', 'float32', []],
    ['tanh', 'float16', ['map_f32']],
  ] as const)(
    "a convolution's %s in %s takes these further launches: %j",
    async ([activation, dtype, more], { skip }) => {
      const layer = `
      const options = { bias: tensor([16]), residual: image([1, 16, 6, 6]), activation: '${activation}', layout };
      return [conv2d(image([1, 8, 6, 6]), tensor([16, 8, 1, 1]), options)];`;
      expect(namesOf(await launchesOf(skip, layer, { dtype }))).toEqual([
        expect.stringMatching(/^gemm/),
        ...more,
      ]);
    },
  );
});

test('compiled random graphs give the results of the uncompiled reference', async ({ skip }) => {
  const body = `
    const { compile } = await import('@visionops/compile');
    const { randomGraph } = await import('../../packages/compile/test/random-graphs.ts');
    const devices = [await createDevice(cuda()), await createDevice(reference())];
    const wrong = [];
    for (let seed = 0; seed < 60; seed++) {
      const [dtype, tolerance] = seed % 2 ? ['float32', 1e-4] : ['float64', 1e-11];
      const [ours, theirs] = devices.map((device) => randomGraph(device, seed, dtype));
      const [got, wanted] = [compile(ours.fn)(ours.inputs), theirs.fn(theirs.inputs)];
      for (const name in wanted) {
        const [a, b] = [await got[name].read(), await wanted[name].read()].map((values) => Array.from(values, Number));
        const limit = tolerance * Math.max(1, ...b.filter(Number.isFinite).map(Math.abs));
        if (!b.every((value, i) => Object.is(a[i], value) || Math.abs(a[i] - value) <= limit)) wrong.push([seed, name]);
      }
    }
    for (const device of devices) await device.close();
    return wrong;`;
  expect(await evaluate({ ...(await emulatedDriver(skip)), NODE_OPTIONS: '--import=tsx' }, body)).toEqual([]);
});
