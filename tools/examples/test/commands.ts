/** Starts the commands of src/ in a process of their own, for a user who is in some folder. */
import { spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { scratchFolder } from './support.js';

const examples = fileURLToPath(new URL('..', import.meta.url));

// tsx takes over a second of every start, so most tests run a copy that is transpiled once.
const copy = scratchFolder();
await build({
  entryPoints: ['src/**/*.ts'],
  absWorkingDir: examples,
  outdir: join(copy, 'src'),
  target: 'node20',
});
writeFileSync(join(copy, 'package.json'), '{ "type": "module" }');
for (const name of ['node_modules', 'photos']) symlinkSync(join(examples, name), join(copy, name));

function runNode(args: string[], folder: string) {
  return spawnSync(process.execPath, args, {
    cwd: join(examples, '../..'),
    env: { ...process.env, INIT_CWD: folder },
    encoding: 'utf8',
    timeout: 100_000,
  });
}

/** From its source, exactly as `npm run` starts it. */
export function runSource(command: string, folder: string, args: string[]) {
  return runNode(['--import', 'tsx', join(examples, 'src', command, 'main.ts'), ...args], folder);
}

export function runTranspiled(command: string, folder: string, args: string[]) {
  return runNode([join(copy, 'src', command, 'main.js'), ...args], folder);
}
