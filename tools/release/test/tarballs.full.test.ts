import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { build, createLogger, type Rolldown } from 'vite';
import { beforeAll, describe, expect, test } from 'vitest';
import { inChromium } from '../../conformance/src/chromium.js';
import { PACKAGES, packageNamed, readManifest, write } from '../src/workspace.js';
import { describeDeployments, nativeBackends } from './deployments.js';
import { describeExtensions } from './extensions.js';
import { expectModelToRun } from './model.js';
import {
  allTarballs,
  emptyFolder,
  expectEveryEntryToLoad,
  expectJobToRun,
  HOST,
  install,
  installedBytes,
  pack,
  remedyOf,
  run,
  SMALLEST,
  tarball,
  typeCheck,
} from './support.js';
import { describeWasm } from './wasm.js';

const packed = emptyFolder('packed');
const some = (...ids: string[]) => ids.map((id) => tarball(packed, id));
beforeAll(() => pack(packed, '--local'));

test('publint has nothing to say of any tarball', async () => {
  expect(allTarballs(packed).length).toBeGreaterThan(PACKAGES.length);
  for (const file of allTarballs(packed)) {
    const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(file)).buffer } });
    expect(messages, file).toEqual([]);
  }
});

test('one operator installs in 6 MB, brings nothing else, and runs natively', async () => {
  const ids = [...SMALLEST, `cpu-native-${HOST}`];
  const project = await install(some(...ids));
  await expectJobToRun(project);
  expect(readdirSync(join(project, 'node_modules')).sort()).toEqual(['.package-lock.json', '@visionops']);
  expect(readdirSync(join(project, 'node_modules/@visionops')).sort()).toEqual(ids.sort());
  expect(installedBytes(project)).toBeLessThanOrEqual(6e6);
});

test('without its binary, cpu-native names a command that starts a build from the packed source', async () => {
  const project = await install(['--omit=optional', '--offline', ...some(...SMALLEST)]);
  const command = await remedyOf(project, '@visionops/cpu-native', 'cpuNative');
  await expect(run(project, 'sh', ['-c', command], { CXX: 'no-compiler' })).rejects.toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("A C++20 compiler is needed, and 'no-compiler' did not start"),
  });
});

test('binaries from other machines become optional packages of their platforms', async () => {
  const [prebuilt, destination, project] = ['prebuilt', 'packed', 'unpacked'].map(emptyFolder);
  write(join(prebuilt, 'cpu-native-win32-arm64/visionops.node'), 'MZ');
  write(join(prebuilt, 'cpu-native-linux-x64-musl/visionops.node'), 'ELF');
  await pack(destination, '--local', '--prebuilt', prebuilt);
  const manifestOf = async (id: string) =>
    JSON.parse(
      (await run(project, 'tar', ['-xOzf', tarball(destination, id), 'package/package.json'])).stdout,
    );
  const { version } = packageNamed('cpu-native').manifest;
  expect(tarball(destination, 'cpu-native-win32-arm64')).toContain('other-platforms');
  expect(await manifestOf('cpu-native-win32-arm64')).toMatchObject({
    version,
    os: ['win32'],
    cpu: ['arm64'],
  });
  expect(tarball(destination, 'cpu-native-linux-x64-musl')).toContain('other-platforms');
  expect(await manifestOf('cpu-native-linux-x64-musl')).toMatchObject({ os: ['linux'], libc: ['musl'] });
  expect((await manifestOf('cpu-native')).optionalDependencies).toEqual({
    [`@visionops/cpu-native-${HOST}`]: version,
    '@visionops/cpu-native-linux-x64-musl': version,
    '@visionops/cpu-native-win32-arm64': version,
  });

  write(join(prebuilt, 'notes.txt'), '');
  await expect(pack(destination, '--prebuilt', prebuilt)).rejects.toThrow('and found notes.txt');
  await expect(pack()).rejects.toThrow('Usage: npm run pack -- DIR');
});

describeExtensions(packed);

describe('all of them together', () => {
  let project: string;
  beforeAll(async () => {
    project = await install(allTarballs(packed));
  });

  test('have a licence and a README, and no script', () => {
    const scope = join(project, 'node_modules/@visionops');
    for (const id of readdirSync(scope)) {
      expect(readManifest(join(scope, id)).scripts, id).toBeUndefined();
      for (const file of ['LICENSE', 'README.md'])
        expect(existsSync(join(scope, id, file)), `${id}/${file}`).toBe(true);
    }
  });

  test('load through require() as through import', () => expectEveryEntryToLoad(project, '@visionops'));

  test('run a model, and fine-tune it', () => expectModelToRun(project, '@visionops'));

  describeDeployments(() => project, { backends: nativeBackends() });
  describeWasm(() => project);

  test.for(['nodenext', 'bundler'] as const)(
    'compile under strict TypeScript with %s',
    async (resolution) => {
      expect(await typeCheck(project, '@visionops', resolution)).toBe('');
    },
  );

  test('build with Vite into a page that runs', async (context) => {
    write(
      join(project, 'page.js'),
      `import { conv2d } from '@visionops/conv2d';
       import { createDevice } from '@visionops/core';
       import { webgpu } from '@visionops/webgpu';
       const device = await createDevice(webgpu());
       const x = device.tensor([1, 2, 3, 4], [1, 1, 2, 2]);
       export default [device.backend, ...(await conv2d(x, x).read())];`,
    );
    const warnings: string[] = [];
    const { output } = (await build({
      root: project,
      logLevel: 'warn',
      customLogger: { ...createLogger('silent'), warn: (message) => warnings.push(message) },
      build: {
        write: false,
        rolldownOptions: { input: join(project, 'page.js'), preserveEntrySignatures: 'strict' },
      },
    })) as Rolldown.RolldownOutput;
    expect(warnings).toEqual([]);
    expect(await inChromium(context, output[0].code, { webgpu: true })).toEqual(['webgpu', 30]);
  });
});
