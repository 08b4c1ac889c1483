/** The tarballs and the git URL go through the same deployments in their own tests. */
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { prebuiltName, stagePackage, stagePrebuilt } from '../src/stage.js';
import { packageNamed } from '../src/workspace.js';
import { describeDeployments, nativeBackends, withEsbuild, writeApp } from './deployments.js';
import { emptyFolder, HOST, run, SMALLEST } from './support.js';

const IDS = [...SMALLEST, 'cuda'];

describe('linked to a checkout', () => {
  const project = emptyFolder('linked');
  beforeAll(() => {
    const scope = join(project, 'node_modules/@visionops');
    mkdirSync(scope, { recursive: true });
    for (const id of IDS) symlinkSync(relative(scope, packageNamed(id).folder), join(scope, id));
  });

  describeDeployments(() => project, { backends: nativeBackends() });

  test('a bundle that is moved away from node_modules says what it needs', async () => {
    const away = emptyFolder('away');
    copyFileSync(await withEsbuild(writeApp(project), 'esm'), join(away, 'app.mjs'));
    await expect(run(away, process.execPath, ['app.mjs'])).rejects.toThrow(
      /Install @visionops\/cpu-native in a node_modules beside the bundle.*BACKEND_UNAVAILABLE/s,
    );
  });
});

// release.check.ts runs build.js itself, which takes minutes.
describe('with the binaries where a build of the packed source leaves them', () => {
  const project = emptyFolder('built');
  beforeAll(async () => {
    const installed = (id: string) => join(project, 'node_modules/@visionops', id);
    for (const id of IDS) await stagePackage(packageNamed(id), installed(id));
    for (const id of nativeBackends())
      copyFileSync(
        join(packageNamed(id).folder, 'dist/visionops.node'),
        join(installed(id), 'dist/visionops.node'),
      );
  });

  describeDeployments(() => project, { backends: nativeBackends() });
});

test("a prebuilt binary is found in pnpm's store without its link, as Turbopack's trace leaves it", async () => {
  const project = emptyFolder('pnpm');
  const { version } = packageNamed('cpu-native').manifest;
  const modulesOf = (id: string) =>
    join(project, `node_modules/.pnpm/@visionops+${id}@${version}/node_modules`);
  const modules = modulesOf('cpu-native');
  for (const id of IDS) await stagePackage(packageNamed(id), join(modules, '@visionops', id));
  const file = join(packageNamed('cpu-native').folder, 'dist/visionops.node');
  const binary = { backend: 'cpu-native', os: process.platform, cpu: process.arch, file };
  const prebuilt = join(modulesOf(`cpu-native-${HOST}`), prebuiltName(binary));
  stagePrebuilt(binary, prebuilt);
  const { stdout } = await run(project, process.execPath, [writeApp(join(modules, '..'))]);
  expect(JSON.parse(stdout)).toEqual({ values: [30], binaries: [join(prebuilt, 'visionops.node')] });
});
