/** An application on the native backends, through each bundler and file tracer with no configuration. */
import { cpSync, existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { promisify } from 'node:util';
import { nodeFileTrace } from '@vercel/nft';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import webpack from 'webpack';
import { NATIVE_BACKENDS } from '../src/binaries.js';
import { packageNamed, write } from '../src/workspace.js';
import { emptyFolder, run } from './support.js';

/** Those that the checkout has built. */
export function nativeBackends() {
  return NATIVE_BACKENDS.filter((id) => existsSync(join(packageNamed(id).folder, 'dist/visionops.node')));
}

/** It prints a result, and the binaries that it loaded. cuda loads its own before it looks for a card. */
export function writeApp(project: string, scope = '@visionops') {
  write(
    join(project, 'app.mjs'),
    `import { conv2d } from '${scope}/conv2d';
     import { createDevice } from '${scope}/core';
     import { cpuNative } from '${scope}/cpu-native';
     import { cuda } from '${scope}/cuda';
     async function main() {
       await createDevice(cuda()).catch(() => {});
       const device = await createDevice(cpuNative());
       const x = device.tensor([1, 2, 3, 4], [1, 1, 2, 2]);
       const binaries = process.report.getReport().sharedObjects.filter((file) => file.endsWith('.node'));
       console.log(JSON.stringify({ values: [...(await conv2d(x, x).read())], binaries }));
     }
     main();`,
  );
  return join(project, 'app.mjs');
}

const ENDINGS = { esm: 'mjs', cjs: 'cjs' };
type Format = keyof typeof ENDINGS;

export async function withEsbuild(app: string, format: Format) {
  const outfile = join(app, `../out/esbuild.${ENDINGS[format]}`);
  await build({
    entryPoints: [app],
    outfile,
    format,
    bundle: true,
    minify: true,
    platform: 'node',
    logLevel: 'error',
  });
  return outfile;
}

export async function withWebpack(app: string, format: Format) {
  const output = {
    path: join(app, '../out'),
    filename: `webpack.${ENDINGS[format]}`,
    module: format === 'esm',
  };
  const experiments = { outputModule: output.module };
  const stats = await promisify(webpack)({
    entry: app,
    mode: 'production',
    target: 'node20',
    output,
    experiments,
  });
  expect(stats.toString('errors-warnings')).toMatch(/^(webpack .*compiled successfully.*)?$/);
  return join(output.path, output.filename);
}

/** Copies what the trace lists under a new root, which it gives. */
async function tracedCopy(entry: string) {
  const [base, copy] = [parse(entry).root, emptyFolder('traced')];
  const { fileList } = await nodeFileTrace([entry], { base });
  for (const file of fileList) cpSync(join(base, file), join(copy, file), { verbatimSymlinks: true });
  return copy;
}

export function describeDeployments(
  project: () => string,
  { scope = '@visionops', backends = ['cpu-native'] },
) {
  async function expectToRun(entry: string, root = '') {
    const { stdout, stderr } = await run(emptyFolder('elsewhere'), process.execPath, [join(root, entry)]);
    const { values, binaries } = JSON.parse(stdout);
    expect({ values, stderr }).toEqual({ values: [30], stderr: '' });
    expect(binaries).toHaveLength(backends.length);
    for (const binary of binaries) expect(binary.slice(0, root.length)).toBe(root);
  }
  const app = () => writeApp(project(), scope);

  describe('an application runs', () => {
    test.for(['esm', 'cjs'] as const)('bundled by esbuild as %s', async (format) => {
      await expectToRun(await withEsbuild(app(), format));
    });

    test.for(['esm', 'cjs'] as const)('bundled by webpack as %s, and traced too', async (format) => {
      const bundle = await withWebpack(app(), format);
      await expectToRun(bundle);
      // As Next.js deploys it. A trace does not follow the `require` that webpack makes for an ES module.
      if (format === 'cjs') await expectToRun(bundle, await tracedCopy(bundle));
    });

    test('from the copy that @vercel/nft traces', async () => {
      const entry = app();
      await expectToRun(entry, await tracedCopy(entry));
    });
  });
}
