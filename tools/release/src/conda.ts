/** Programs from conda-forge, installed at first use into .cache/. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT, write } from './workspace.js';

export async function hasMicromamba(): Promise<boolean> {
  return !(await execa('micromamba', ['--version'], { reject: false })).failed;
}

interface CondaOptions {
  /** Such as `win-64`. The packages then come without their dependencies. */
  readonly platform?: string;
  readonly prefix?: string;
}

/** Gives the folder that holds `packages`. */
export async function fromConda(packages: readonly string[], options: CondaOptions = {}): Promise<string> {
  const { platform } = options;
  const name = [...packages, ...(platform ? [platform] : [])].join('_').replaceAll('=', '-');
  const { prefix = join(ROOT, '.cache', 'release', name) } = options;
  const complete = join(prefix, '.complete');
  if (existsSync(complete)) return prefix;
  console.log(`Installing ${packages.join(' and ')} from conda-forge.`);
  rmSync(prefix, { recursive: true, force: true });
  await execa('micromamba', [
    ...['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge'],
    ...(platform ? ['--platform', platform, '--no-deps'] : []),
    ...packages,
  ]);
  write(complete, '');
  return prefix;
}
