import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { PACKAGES, ROOT, readManifest } from '../src/workspace.js';
import { describeDeployments } from './deployments.js';
import { expectModelToRun } from './model.js';
import {
  emptyFolder,
  expectEveryEntryToLoad,
  expectJobToRun,
  installFromGit,
  remedyOf,
  run,
  typeCheck,
} from './support.js';

describe('an install from the git URL', () => {
  let project: string;
  beforeAll(async () => {
    // turbo's cache spares compiling the kernels again; release.check.ts goes without, and compiles wasm's too.
    const env = {
      TURBO_CACHE_DIR: join(ROOT, '.turbo/cache'),
      NODE_ENV: 'production',
      WASM_CXX: 'no-compiler',
    };
    project = await installFromGit(env);
  }, 900_000);

  test('gives every package as a subpath', async () => {
    await expectJobToRun(project);
    await expectEveryEntryToLoad(project, 'visionops');
    expect(await typeCheck(project, 'visionops', 'nodenext')).toBe('');
    expect(await remedyOf(project, 'visionops/cuda', 'cuda')).toMatch(/^node .*cuda\/build\.js'$/);
  });

  test('runs a model, and fine-tunes it', () => expectModelToRun(project, 'visionops'));

  test('without a compiler for WebAssembly, that backend says how to install one', async () => {
    const script = "await (await import('visionops/wasm')).wasm().start()";
    await expect(run(project, process.execPath, ['--input-type=module', '-e', script])).rejects.toThrow(
      /simd\.wasm is missing.*apt-get install clang-19/,
    );
  });

  describeDeployments(() => project, { scope: 'visionops' });
});

test("a developer's install builds no bundle", async () => {
  const folder = emptyFolder('checkout');
  const { stdout } = await run(folder, 'tsx', [join(ROOT, 'tools/release/src/prepare.ts')]);
  expect([stdout, existsSync(join(folder, 'bundle'))]).toEqual(['', false]);
});

test("the umbrella lists its packages' outside dependencies", () => {
  for (const field of ['dependencies', 'peerDependencies'] as const) {
    const ranges = PACKAGES.flatMap(({ manifest }) => Object.entries(manifest[field] ?? {}));
    const outside = ranges.filter(([name]) => !name.startsWith('@visionops/'));
    expect(readManifest(ROOT)[field] ?? {}).toEqual(Object.fromEntries(outside));
  }
});
