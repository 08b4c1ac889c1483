import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { CHECKS } from '../src/checks/index.js';
import { bundle, inChromium } from '../src/chromium.js';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const PACKAGES = fileURLToPath(new URL('../../../packages/', import.meta.url));

test('core and conv2d run in Chromium as they are built, with no bundler and no backend', async (context) => {
  const imports = {
    '@visionops/core': '/core/dist/index.js',
    '@visionops/core/operator': '/core/dist/operator/index.js',
    '@visionops/core/convolution': '/core/dist/convolution/index.js',
    '@visionops/conv2d': '/conv2d/dist/index.js',
  };
  const script = `
    import { conv2d, conv2dBackward } from '@visionops/conv2d';
    import { createDevice } from '@visionops/core';

    const device = await createDevice();
    const x = device.tensor([1, 2, 3], [1, 1, 1, 3]);
    const weight = device.tensor([10, 1], [1, 1, 1, 2]);
    const y = conv2d(x, weight);
    const { x: dx } = conv2dBackward({ dy: y, x, weight }, { x: 'new' });
    const half = device.tensor(new Float16Array([1.5]), [1, 1, 1, 1]);
    export default {
      backend: device.backend,
      y: [...(await y.read())],
      dx: [...(await dx.read())],
      half: [...new Float16Array((await conv2d(half, half).read()).buffer)],
    };`;
  expect(await inChromium(context, script, { imports, folder: PACKAGES })).toEqual({
    backend: 'reference',
    y: [12, 23],
    dx: [120, 242, 23],
    half: [2.25],
  });
});

test('every operator gives its golden values and edge cases in Chromium', async (context) => {
  const sections = ['golden values', 'edge cases'];
  const contents = `
    import { createDevice } from '@visionops/core';
    import { CHECKS } from '../src/checks/index.js';

    const device = await createDevice();
    const passed = [];
    for (const check of ${JSON.stringify(sections)}.flatMap((section) => CHECKS[section])) {
      await check.run(device, { runs: 1, seed: 1 });
      passed.push(check.title);
    }
    export default passed;`;
  const titles = sections.flatMap((section) => CHECKS[section].map(({ title }) => title));
  expect(await inChromium(context, await bundle(contents, HERE))).toEqual(titles);
});
