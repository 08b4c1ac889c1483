import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { bundle } from '../../../tools/conformance/src/chromium.js';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

/** A function that only one family of shaders has. */
const MARKS = {
  gemm: 'fn first_weight',
  deformable: 'fn place',
  pool: 'fn round_half_away',
  align: 'fn over_samples',
  shift: 'fn value_at',
  gradients: 'fn through_activation',
  scatter: 'fn scatter',
  layers: 'fn f32_exp',
};

const OPERATORS = [
  ['conv2d', 'conv2d', ['gemm']],
  ['conv2dTranspose', 'conv2d-transpose', ['gemm']],
  ['deformableConv2d', 'deformable-conv', ['gemm', 'deformable']],
  ['roiPool', 'roi-pooling', ['pool']],
  ['roiAlign', 'roi-pooling', ['align']],
  ['temporalShift', 'temporal-shift', ['shift']],
] as const;

async function measure(name: string, contents: string) {
  const code = await bundle(contents, PACKAGE, true);
  const bytes = gzipSync(code).length;
  console.log(`${name}: ${bytes} bytes gzipped`);
  return { bytes, shaders: Object.keys(MARKS).filter((family) => code.includes(MARKS[family])) };
}

test.for(OPERATORS)(
  '%s bundles to at most 23 KB, with its own shaders alone',
  async ([name, folder, own]) => {
    const { bytes, shaders } = await measure(
      name,
      `export { createDevice } from '@visionops/core';
    export { ${name} } from '@visionops/${folder}';
    export { webgpu } from '@visionops/webgpu/runtime';
    export { ${name}Kernel } from '@visionops/webgpu/${folder}';`,
    );
    expect(shaders).toEqual(own);
    expect(bytes).toBeLessThanOrEqual(23_000);
  },
);

test('everything bundles to at most 60 KB', async () => {
  const folders = new Set(['core', 'webgpu', ...OPERATORS.map(([, folder]) => folder)]);
  const contents = [...folders].map((folder) => `export * from '@visionops/${folder}';`).join('');
  const { bytes, shaders } = await measure('everything', contents);
  expect(shaders).toEqual(Object.keys(MARKS));
  expect(bytes).toBeLessThanOrEqual(60_000);
});
