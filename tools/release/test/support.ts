import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import { execa } from 'execa';
import { afterAll, expect } from 'vitest';
import { entryPoints, ROOT, write } from '../src/workspace.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'visionops-test-')));
afterAll(() => rmSync(scratch, { recursive: true }));

/** An empty folder outside the checkout. */
export function emptyFolder(name: string) {
  return mkdtempSync(join(scratch, `${name}-`));
}

// pnpm's launchers set NODE_PATH, through which `require` would find the checkout's packages.
const USER_ENV = { NODE_PATH: undefined, NODE_ENV: undefined, INIT_CWD: undefined, FORCE_COLOR: '0' };

export function run(cwd: string, command: string, args: readonly string[], env = {}) {
  return execa(command, args, { cwd, env: { ...USER_ENV, ...env }, preferLocal: true, localDir: ROOT });
}

export function pack(...args: string[]) {
  return run(ROOT, 'tsx', ['tools/release/src/pack.ts', ...args]);
}

export const HOST = `${process.platform}-${process.arch}`;
export const SMALLEST = ['core', 'conv2d', 'addon', 'cpu-native'];

export function allTarballs(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.tgz')).map((name) => join(folder, name));
}

export function tarball(folder: string, id: string) {
  const found = allTarballs(folder).find((file) => new RegExp(`visionops-${id}-\\d[^/]*$`).test(file));
  if (!found) throw new Error(`${id} was not packed`);
  return found;
}

/** A new project with `specifiers` installed, and job.ts as job.js. */
export async function install(specifiers: string[], { scope = '@visionops', env = {} } = {}) {
  const project = emptyFolder("a user's project");
  write(join(project, 'package.json'), '{ "type": "module" }');
  await run(project, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...specifiers], env);
  const job = readFileSync(new URL('job.ts', import.meta.url), 'utf8').replaceAll('@visionops', scope);
  write(join(project, 'job.ts'), job);
  write(join(project, 'job.js'), transformSync(job, { loader: 'ts' }).code);
  return project;
}

export async function expectJobToRun(project: string, [node, ...flags] = [process.execPath]) {
  const { stdout, stderr } = await run(project, node, [...flags, 'job.js']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(['cpu-native', [0, 2, 10, 14], [114, 140, 192, 218], true]);
}

export async function expectEveryEntryToLoad(project: string, scope: string, node = process.execPath) {
  const script = `
    for (const name of ${JSON.stringify(entryPoints().map((entry) => `${scope}/${entry}`))}) {
      const required = require(name);
      import(name).then((imported) => {
        require('assert').deepStrictEqual({ ...required }, { ...imported });
        console.log(name);
      });
    }`;
  const { stdout } = await run(project, node, ['--input-type=commonjs', '-e', script]);
  expect(stdout.split('\n')).toHaveLength(entryPoints().length);
}

/** Compiles job.ts and an import of every entry point, and checks the published declarations too. */
export async function typeCheck(project: string, scope: string, moduleResolution: 'nodenext' | 'bundler') {
  const imports = entryPoints().map((entry, i) => `export * as entry${i} from '${scope}/${entry}';\n`);
  write(join(project, 'entries.ts'), imports.join(''));
  const compilerOptions = {
    ...{
      strict: true,
      exactOptionalPropertyTypes: true,
      noUncheckedIndexedAccess: true,
      skipLibCheck: false,
    },
    ...{
      target: 'es2022',
      module: moduleResolution === 'bundler' ? 'preserve' : 'nodenext',
      moduleResolution,
    },
    lib: moduleResolution === 'bundler' ? ['es2022', 'dom'] : ['es2022'],
    ...{ types: ['node'], typeRoots: [join(ROOT, 'node_modules/@types')], noEmit: true },
  };
  write(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['job.ts', 'entries.ts'] }));
  return (await run(project, 'tsc', [])).stdout;
}

/** The command that a backend's failure to load recommends. */
export async function remedyOf(project: string, specifier: string, plugin: string) {
  const script = `
    const { ${plugin} } = await import('${specifier}');
    try { await ${plugin}().start(); } catch ({ code, message }) { console.log(code, message); }`;
  const { stdout } = await run(project, process.execPath, ['--input-type=module', '-e', script]);
  expect(stdout).toContain(`BACKEND_UNAVAILABLE its addon did not load on ${HOST}`);
  expect(stdout.includes('@visionops/wasm')).toBe(plugin === 'cpuNative');
  return stdout.split('`')[1];
}

/** Counted in whole blocks of 4 KiB, as `du` does. */
export function installedBytes(project: string) {
  const entries = readdirSync(join(project, 'node_modules'), { recursive: true, encoding: 'utf8' });
  const blocks = entries.map((entry) =>
    Math.ceil(statSync(join(project, 'node_modules', entry)).size / 4096),
  );
  return blocks.reduce((a, b) => a + b) * 4096;
}

/** The working tree, committed or not, as a repository of its own. */
export async function copyOfRepository() {
  const copy = emptyFolder('repository');
  const { stdout } = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  await run(copy, 'git', ['init', '--initial-branch=main']);
  await run(copy, 'git', ['add', '--all']);
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false'];
  await run(copy, 'git', [...author, 'commit', '--message=Copy']);
  return copy;
}

export async function installFromGit(env = {}) {
  return install([`git+${pathToFileURL(await copyOfRepository())}`], { scope: 'visionops', env });
}
