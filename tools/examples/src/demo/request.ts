import { existsSync, statSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

export const USAGE = 'npm run demo -- [photo] [--out picture.png]';

const DEFAULT_PHOTO = fileURLToPath(new URL('../../photos/chelsea.png', import.meta.url));
const DEFAULT_CREDIT = 'Stefan van der Walt (CC0)';
const DEFAULT_OUTPUT = fileURLToPath(new URL('../../../../out/demo.png', import.meta.url));

export interface Request {
  readonly input: string;
  readonly output: string;
  /** The default photo's author, or the name of the user's file. */
  readonly credit: string;
}

/** What the command line asks for, or `'help'`. */
export function parseRequest(): Request | 'help' {
  const { values, positionals } = parseArgs({
    options: { out: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) return 'help';
  if (positionals.length > 1)
    throw new Error(`expected one photo, got ${positionals.length}. Usage: ${USAGE}`);

  // npm runs scripts in the repository's root, and keeps the folder that the user was in here.
  const userFolder = process.env.INIT_CWD ?? '.';
  const input = resolve(userFolder, positionals[0] ?? DEFAULT_PHOTO);
  const output = resolve(userFolder, values.out ?? DEFAULT_OUTPUT);
  if (isSameFile(input, output))
    throw new Error(`${output} is the photo itself; name another file with --out`);
  if (extname(output).toLowerCase() !== '.png') throw new Error(`--out must name a .png file, got ${output}`);
  return { input, output, credit: input === DEFAULT_PHOTO ? DEFAULT_CREDIT : basename(input) };
}

/** Compares the files and not their names, which links and case-blind file systems make differ. */
function isSameFile(first: string, second: string): boolean {
  if (!existsSync(first) || !existsSync(second)) return false;
  const [a, b] = [first, second].map((path) => statSync(path, { bigint: true }));
  return a.dev === b.dev && a.ino === b.ino;
}
