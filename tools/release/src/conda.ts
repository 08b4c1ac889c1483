/** Programs from conda-forge, installed at first use into .cache/. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT, write } from './workspace.js';

export async function hasMicromamba(): Promise<boolean> {
  return !(await execa('micromamba', ['--version'], { reject: false })).failed;
}

/** Gives the folder that holds `packages`. */
export async function fromConda(
  packages: readonly string[],
  prefix = join(ROOT, '.cache', 'release', packages.join('_').replaceAll('=', '-')),
): Promise<string> {
  const complete = join(prefix, '.complete');
  if (existsSync(complete)) return prefix;
  console.log(`Installing ${packages.join(' and ')} from conda-forge.`);
  rmSync(prefix, { recursive: true, force: true });
  await execa('micromamba', [
    ...['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge'],
    ...packages,
  ]);
  write(complete, '');
  return prefix;
}
