/** The WebAssembly backend in each JavaScript engine. Node 20 runs its plain build, and the browsers its relaxed one. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createDevice } from '@visionops/core';
import { wasm } from '@visionops/wasm';
import { expect, test } from 'vitest';
import { DIST, skipWithoutBinaries } from '../../../backends/wasm/test/support.js';
import { bundle, inChromium } from '../src/chromium.js';
import { inFirefox } from '../src/firefox.js';
import { describeConformance } from '../src/index.js';
import { ISOLATED, requireProgram } from '../src/site.js';

skipWithoutBinaries();

const HERE = fileURLToPath(new URL('.', import.meta.url));
const RUN = fileURLToPath(new URL('../src/run.ts', import.meta.url));
const STRICT = { 'content-security-policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
const BROWSERS = { Chromium: inChromium, Firefox: inFirefox };

const on = (threads: number) => () => createDevice(wasm({ threads }));

// As cpu-native's quick tests draw them, so that the reference's results are shared.
describeConformance({ name: 'wasm', open: on(2), noFloat64: true, runs: 0.1, sameBitsAs: [on(1), on(3)] });
describeConformance({
  name: 'wasm',
  open: on(2),
  noFloat64: true,
  runs: 0.2,
  sameBitsAs: [on(3)],
  suite: 'layers',
});

// A page computes the reference's results itself, so each takes a few cases, and its own.
test.for([
  ['Chromium', true, 2],
  ['Chromium', false, 3],
  ['Firefox', true, 4],
  ['Firefox', false, 5],
] as const)(
  '%s passes the checks, isolated: %s',
  { timeout: 600_000 },
  async ([browser, isolated, seed], context) => {
    const contents = `
    import { createDevice } from '@visionops/core';
    import { wasm } from '@visionops/wasm';
    import { applies } from '../src/checks/index.js';
    import { SUITES } from '../src/suites.js';

    const device = await createDevice(wasm({ threads: 2 }));
    const sampling = { runs: 0.01, seed: ${seed}, noFloat64: true };
    const outcome = { info: device.info, passed: 0, failures: [] };
    for (const [section, checks] of Object.entries({ ...SUITES.operators.sections, ...SUITES.layers.sections })) {
      for (const { title, run } of checks.filter((check) => applies(check, sampling) && !/^large/.test(section)))
        await run(device, sampling).then(() => outcome.passed++, (error) => outcome.failures.push(title + ': ' + error));
    }
    export default outcome;`;
    const site = { folder: DIST, headers: { ...STRICT, ...(isolated && ISOLATED) } };
    const { info, passed, failures } = await BROWSERS[browser](context, await bundle(contents, HERE), site);
    expect(info).toMatchObject({ runsOn: 'workers', threads: isolated ? 2 : 1 });
    expect(failures).toEqual([]);
    expect(passed).toBeGreaterThan(500);
  },
);

test.for([
  ['deno', ['run', '--allow-all', '--node-modules-dir=manual', '--no-lock', '--sloppy-imports']],
  ['bun', ['run']],
] as const)('%s passes the stated checks', async ([name, flags], context) => {
  const command = requireProgram(context, name, `it is conda-forge's package ${name}`);
  const args = [...flags, RUN, '--backend=wasm', '--match=^(golden|edge|queue)'];
  const { stdout } = await promisify(execFile)(command, args, { signal: context.signal });
  expect(stdout).toContain('"runsOn":"workers"');
  expect(stdout).toMatch(/wasm: [1-9]\d+ passed, 0 failed/);
});
