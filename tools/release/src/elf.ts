/** What a Linux binary shows to the machine that loads it, and asks of it. */
import { join } from 'node:path';
import { execa } from 'execa';
import { write } from './workspace.js';

/** Node has a C++ library loaded too, and the two must not see each other's symbols. Writes a file in `folder`. */
export function exportsFlag(folder: string): string {
  const script = join(folder, 'exports');
  write(script, '{ global: napi_*; node_api_*; local: *; };\n');
  return `-Wl,--version-script=${script}`;
}

export interface Needs {
  /** The newest version among its glibc symbols. */
  readonly glibc: string;
  readonly libraries: readonly string[];
  /** Folders of the building machine that the loader would search. */
  readonly searchPaths: readonly string[];
  /** Symbols that no library was found for when it was linked. Only Node's belong here. */
  readonly unresolved: readonly string[];
}

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

export async function needsOf(file: string): Promise<Needs> {
  const { stdout } = await execa('readelf', ['--wide', '--dynamic', '--dyn-syms', file], {
    env: { LC_ALL: 'C' },
  });
  const all = (pattern: RegExp): string[] => Array.from(stdout.matchAll(pattern), ([, found]) => found);
  return {
    glibc:
      all(/@GLIBC_([\d.]+)/g)
        .sort(compareVersions)
        .at(-1) ?? 'none',
    libraries: all(/\(NEEDED\).*\[(.+)\]/g),
    searchPaths: all(/\(R(?:UN)?PATH\).*\[(.+)\]/g),
    unresolved: all(/GLOBAL +DEFAULT +UND ([^@\s]+)$/gm),
  };
}
