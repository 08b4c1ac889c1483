import { existsSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { userPath } from '../command.js';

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

  const input = userPath(positionals[0] ?? DEFAULT_PHOTO);
  const output = userPath(values.out ?? DEFAULT_OUTPUT);
  checkOutput(input, output);
  return { input, output, credit: input === DEFAULT_PHOTO ? DEFAULT_CREDIT : basename(input) };
}

/** Refuses an `--out` that is no PNG, or that would overwrite the photo. */
export function checkOutput(input: string, output: string): void {
  if (isSameFile(input, output))
    throw new Error(`${output} is the photo itself; name another file with --out`);
  if (extname(output).toLowerCase() !== '.png') throw new Error(`--out must name a .png file, got ${output}`);
}

/** Compares the files and not their names, which links and case-blind file systems make differ. */
function isSameFile(first: string, second: string): boolean {
  if (!existsSync(first) || !existsSync(second)) return false;
  const [a, b] = [first, second].map((path) => statSync(path, { bigint: true }));
  return a.dev === b.dev && a.ino === b.ino;
}
