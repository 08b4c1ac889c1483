import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { CHECKS } from '../src/checks/index.js';
import { bundle, inChromium } from '../src/chromium.js';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const SAMPLING = { runs: 0.01, seed: 2, only32Bits: true, variant: { dtype: 'float32', layout: 'NCHW' } };

// SwiftShader is slow, so of the generated cases it takes the small ones.
const GENERATED = /^(against|NaN)/;
const TITLES = Object.entries(CHECKS).flatMap(([section, checks]) =>
  checks
    .filter(
      ({ title, needs64Bits }) => !needs64Bits && (!GENERATED.test(section) || title.includes(': small')),
    )
    .map(({ title }) => [section, title]),
);

// One page for all checks, so that they share their shaders.
test('webgpu passes the checks in Chromium', { timeout: 600_000 }, async (context) => {
  const contents = `
    import { createDevice } from '@visionops/core';
    import { webgpu } from '@visionops/webgpu';
    import { CHECKS } from '../src/checks/index.js';

    const device = await createDevice(webgpu());
    const outcomes = [];
    for (const [section, title] of ${JSON.stringify(TITLES)}) {
      const { run } = CHECKS[section].find((check) => check.title === title);
      outcomes.push([section, await run(device, ${JSON.stringify(SAMPLING)}).then(() => title, (error) => title + ': ' + error)]);
    }
    export default outcomes;`;
  expect(await inChromium(context, await bundle(contents, HERE), { webgpu: true })).toEqual(TITLES);
});
