/** What a card's speed depends on, counted: tensor cores, loads, shared memory and resident blocks. */
import { describe, expect, test } from 'vitest';
import { compared, type Launch } from './comparing.js';
import { dump, KERNELS, resourceUsage } from './support.js';

const FLOAT16 = { dtype: 'float16' };
const FLOAT32 = { dtype: 'float32' };
const TF32 = { dtype: 'float32', tf32: true };
const toleranceOf = (options: object) => (options === FLOAT32 ? 1e-4 : 2e-3);

/** A 3x3 deformable layer on a square image, and all its gradients. */
const deformable = ({ inputs, outputs, groups = 1, fields = 1, size = 9 }) => `
  const [x, weight] = [image([1, ${inputs}, ${size}, ${size}]), tensor([${outputs}, ${inputs / groups}, 3, 3])];
  const offset = image([1, ${18 * fields}, ${size}, ${size}], (i) => 2 * Math.cos(i * i));
  const mask = image([1, ${9 * fields}, ${size}, ${size}]);
  const options = { mask, padding: 1, groups: ${groups}, deformableGroups: ${fields}, layout };
  const dy = image([1, ${outputs}, ${size}, ${size}]);
  const gradients = deformableConv2dBackward({ dy, x, offset, weight }, fresh('x', 'offset', 'mask', 'weight'), options);
  return [deformableConv2d(x, offset, weight, options), ...Object.values(gradients)];`;

describe('deformable convolution', () => {
  test.for([
    ['f16', FLOAT16],
    ['tf32', TF32],
  ] as const)('in %s, every product is on the tensor cores', async ([name, options], { skip }) => {
    const used = new Set<string>();
    // Segments of one vector, of several, of an odd number, and with padding; and a K that is split.
    for (const [layer, machine, layout] of [
      [{ inputs: 32, outputs: 128, fields: 4 }, { EMULATED_PROCESSORS: '1' }, 'NHWC'],
      [{ inputs: 48, outputs: 40, groups: 2, fields: 2 }, {}, 'NCHW'],
      [{ inputs: 60, outputs: 34, groups: 2, fields: 3, size: 6 }, {}, 'NHWC'],
      [{ inputs: 112, outputs: 16, size: 5 }, { EMULATED_PROCESSORS: '132' }, 'NHWC'],
    ] as const) {
      const { error, names } = await compared(skip, { ...options, layout }, deformable(layer), machine);
      expect(error, JSON.stringify(layer)).toBeLessThan(1e-3);
      for (const kernel of names.filter((each) => /gemm|weight_gradient/.test(each))) used.add(kernel);
    }
    expect([...used].filter((kernel) => !kernel.includes(`_${name}_`))).toEqual([]);
    const own = KERNELS.filter((kernel) => kernel.startsWith('deformable') && kernel.includes(`_${name}_`));
    expect([...used]).toEqual(expect.arrayContaining(own));
    const sass = await dump(skip, '--dump-sass', '--gpu-architecture=sm_80', `--function=${own}`);
    const withTensorCores = sass.split('Function : ').filter((code) => code.includes('HMMA'));
    expect(withTensorCores).toHaveLength(3);
  });

  test.for([
    { inputs: 16, outputs: 32, fields: 4 },
    { inputs: 16, outputs: 8 },
  ])('a small float16 layer, %o, is multiplied in float32', async (layer, { skip }) => {
    const { error, names } = await compared(skip, FLOAT16, deformable(layer));
    expect(names.filter((name) => name.includes('f16'))).toEqual([]);
    // The results' own rounding.
    expect(error).toBeLessThanOrEqual(2 ** -10);
  });

  // In NCHW an offset is two loads of one value, and a mask is one. No other load of these kernels is so narrow.
  test.for([FLOAT16, FLOAT32, TF32])('in %o, a block reads each offset once', async (options, { skip }) => {
    const [pixels, inputs] = [16 * 16, 128];
    const { error, launches } = await compared(
      skip,
      { ...options, layout: 'NCHW' },
      deformable({ inputs, outputs: 16, size: 16 }),
    );
    const samples = ({ loads }: Launch) => loads[options === FLOAT16 ? 2 : 4] / 3;
    // They are found four at a time, so 9 taps cost 12.
    expect(launches(/^deformable_gemm/).map(samples)).toEqual([pixels * 12]);
    // A block has 64 channels of one tap.
    expect(launches(/^deformable_weight_gradient/).map(samples)).toEqual([pixels * 9 * (inputs / 64)]);
    expect(error).toBeLessThan(toleranceOf(options));
  });
});

describe('depthwise convolution', () => {
  const depthwise = (channels: number, more = '') => `
    const options = { padding: 1, groups: ${channels}, layout, ${more} };
    const [x, weight] = [image([2, ${channels}, 16, 11]), tensor([${channels}, 1, 3, 3])];
    const y = conv2d(x, weight, options);
    const dy = tensor(y.shape);
    return [y, ...Object.values(conv2dBackward({ dy, x, weight }, fresh('x', 'weight'), options))];`;

  test.for([
    [FLOAT32, 'f32x4', 4, 16],
    [FLOAT16, 'f16x8', 8, 8],
  ] as const)('%o loads vectors', async ([options, name, lanes, gradientBytes], { skip }) => {
    const { error, launches } = await compared(skip, options, depthwise(40));
    expect(error).toBeLessThan(toleranceOf(options));
    const [forward, backward] = launches(/^depthwise_f/);
    // For each of a strip's 3 columns, 6 inputs and 3 weights; less what lies outside the image.
    const loads = 2 * (40 / lanes) * (3 * 11 - 2) * (4 * (6 + 3) - 2);
    for (const launch of [forward, backward])
      expect([launch.kernel, launch.loads]).toEqual([`depthwise_${name}`, { 16: loads }]);
    expect(Object.keys(launches(/^depthwise_weight_gradient/)[0].loads)).toEqual([String(gradientBytes)]);
    const sass = await dump(skip, '--dump-sass', '--gpu-architecture=sm_80', `--function=depthwise_${name}`);
    // The epilogue's bias and residual account for at most 4 of each pixel's.
    expect(sass.match(/LDG\.E\.128/g)?.length).toBeGreaterThan(4 * 4);
  });

  test.for(['stride: 2', 'dilation: 2', 'stride: [3, 2], dilation: [2, 1]'])(
    'with %s',
    async (more, { skip }) => {
      const { error, names } = await compared(skip, FLOAT16, depthwise(24, more));
      expect(names).toEqual(expect.arrayContaining(['depthwise_f16x8', 'depthwise_weight_gradient_f16x4']));
      expect(error).toBeLessThan(toleranceOf(FLOAT16));
    },
  );
});

describe('stages are chosen by the card', () => {
  const dense = `
    const [x, weight, dy] = [image([1, 128, 16, 16]), tensor([128, 128, 2, 1]), image([1, 128, 15, 16])];
    return [conv2d(x, weight, { layout }), conv2dBackward({ dy, x, weight }, fresh('weight'), { layout }).weight];`;
  const usage: Record<string, Record<string, { registers: number }>> = {};

  // The shared memory is the programming guide's. A stage of 128x128 is 16,672 bytes, and one of 128x64 is 12,448.
  test.for([
    { capability: 75, cubin: 75, kibibytes: 64, kernel: 'gemm_f16_128x64', sharedBytes: 2 * 12_448 },
    { capability: 80, cubin: 80, kibibytes: 164, kernel: 'gemm_f16_128x128', sharedBytes: 4 * 16_672 },
    { capability: 86, cubin: 80, kibibytes: 100, kernel: 'gemm_f16_128x128', sharedBytes: 3 * 16_672 },
    { capability: 89, cubin: 80, kibibytes: 100, kernel: 'gemm_f16_128x128', sharedBytes: 3 * 16_672 },
    { capability: 90, cubin: 90, kibibytes: 228, kernel: 'gemm_f16_128x128', sharedBytes: 4 * 16_672 },
    { capability: 100, cubin: 100, kibibytes: 228, kernel: 'gemm_f16_128x128', sharedBytes: 4 * 16_672 },
    { capability: 120, cubin: 120, kibibytes: 100, kernel: 'gemm_f16_128x128', sharedBytes: 3 * 16_672 },
  ])('sm_$capability has two blocks resident, or more', async (card, { skip }) => {
    const { capability, cubin, kibibytes, kernel, sharedBytes } = card;
    if (!usage[cubin]) Object.assign(usage, await resourceUsage(skip));
    if (!usage[cubin]) skip(`this toolkit has no sm_${cubin}`);
    const machine = { EMULATED_CAPABILITY: String(capability), EMULATED_PROCESSORS: '1' };
    const resident = (launch: Launch) => {
      const bytes = Math.ceil(launch.sharedBytes / 256) * 256 + (capability < 80 ? 0 : 1024);
      const registers = Math.ceil(usage[cubin][launch.kernel].registers / 8) * 8 * launch.threads;
      return Math.floor(Math.min((kibibytes * 1024) / bytes, 65_536 / registers));
    };
    const wide = deformable({ inputs: 16, outputs: 128, size: 6 });
    for (const [options, layer] of [
      [FLOAT16, dense],
      [FLOAT16, wide],
      [TF32, wide],
    ] as const) {
      const { error, launches } = await compared(skip, options, layer, machine);
      expect(error).toBeLessThan(toleranceOf(options));
      if (layer === dense) expect(launches(/^gemm/)).toMatchObject([{ kernel, sharedBytes }]);
      for (const launch of launches(/gemm|weight_gradient/))
        expect(resident(launch), launch.kernel).toBeGreaterThanOrEqual(2);
    }
  });
});
