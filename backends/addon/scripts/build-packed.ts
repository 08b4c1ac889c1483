/** Becomes build.js in a published native backend, where it compiles the source.tgz that lies beside it. */
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = fileURLToPath(new URL('.', import.meta.url));
const BINARY = join('dist', 'visionops.node');

function run(cwd: string, command: string, ...args: string[]): void {
  const { status, error } = spawnSync(command, args, { cwd, stdio: 'inherit' });
  if (error) throw new Error(`${command} did not start (${error.message})`);
  if (status !== 0) throw new Error('see above');
}

const work = mkdtempSync(join(tmpdir(), 'visionops-'));
try {
  // GNU tar would take a Windows path's drive letter for a host, so it is given none.
  copyFileSync(join(PACKAGE, 'source.tgz'), join(work, 'source.tgz'));
  run(work, 'tar', '-xzf', 'source.tgz');
  // With every instruction set, since an image that is built on one machine may run on another.
  run(work, process.execPath, 'backend/scripts/build.js', '--all');
  const [built, target] = [join(work, 'backend', BINARY), join(PACKAGE, BINARY)];
  if (!existsSync(built)) throw new Error('see above');
  // Writing over a binary would crash a process that has it loaded.
  copyFileSync(built, `${target}.new`);
  renameSync(`${target}.new`, target);
  console.log(`Built ${target}`);
} catch (error) {
  console.error(`Nothing was built: ${(error as Error).message}.`);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
