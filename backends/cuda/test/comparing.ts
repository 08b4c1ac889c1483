import { expect } from 'vitest';
import { emulatedDriver, evaluateTraced } from './support.js';

/**
 * `compared(options, layer)` runs a layer on cuda and on the reference. It gives the kernels, and each result's
 * largest error as a share of its largest value.
 */
const COMPARING = `
  const { deformableConv2d, deformableConv2dBackward } = await import('@visionops/deformable-conv');
  const fresh = (...names) => Object.fromEntries(names.map((name) => [name, 'new']));
  const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const widened = (bits) =>
    (bits >> 15 ? -1 : 1) * (bits & 0x7c00 ? (1024 + (bits & 1023)) * 2 ** ((bits >> 10 & 31) - 25) : (bits & 1023) * 2 ** -24);
  const numbers = async (tensor) => Array.from(await tensor.read(), tensor.dtype === 'float16' ? widened : Number);
  async function compared({ dtype, tf32, layout = 'NHWC' }, layer) {
    const sides = [];
    for (const plugin of [cuda({ tf32 }), reference()]) {
      const device = await createDevice(plugin);
      const tensor = (shape, at = (i) => Math.sin(i * i)) =>
        device.tensor(Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => at(i)), shape, dtype);
      const image = ([n, c, h, w], at) => tensor(layout === 'NHWC' ? [n, h, w, c] : [n, c, h, w], at);
      let results;
      const { kernels } = await traced(device, () => { results = layer({ tensor, image, layout }); });
      sides.push({ kernels, results: await Promise.all(results.map(numbers)) });
      await device.close();
    }
    const [got, wanted] = sides.map(({ results }) => results);
    const errors = wanted.map((values, i) => largest(values.map((value, j) => value - got[i][j])) / largest(values));
    return { kernels: sides[0].kernels, errors };
  }
`;

type Skip = (reason: string) => never;
export interface Launch {
  kernel: string;
  blocks: number;
  threads: number;
  sharedBytes: number;
  loads: Record<number, number>;
}

export async function compared(skip: Skip, options: object, layer: string, machine = {}, prelude = '') {
  const env = { ...(await emulatedDriver(skip)), ...machine };
  const body = `${COMPARING} ${prelude} return compared(${JSON.stringify(options)}, ({ tensor, image, layout }) => { ${layer} });`;
  const { kernels, errors } = (await evaluateTraced(env, body)) as { kernels: Launch[]; errors: number[] };
  // JSON has null for NaN.
  expect(errors).not.toContain(null);
  return {
    error: Math.max(...errors),
    names: kernels.map(({ kernel }) => kernel),
    launches: (name: RegExp) => kernels.filter(({ kernel }) => name.test(kernel)),
  };
}
