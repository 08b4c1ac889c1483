/** Where a backend's binary is, and how to make it. `file` is where a build on this machine puts it. */
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** What to `require`: the binary built here if there is one, and else the prebuilt package for this platform. */
export function binaryFor(file: URL): string {
  if (existsSync(file)) return fileURLToPath(file);
  const { name } = JSON.parse(readFileSync(new URL('../package.json', file), 'utf8'));
  return `${name}-${process.platform}-${process.arch}`;
}

/** An installed package builds with its own build.js, and a checkout with the given npm script. */
export function buildCommand(file: URL, script: string): string {
  const builder = fileURLToPath(new URL('../build.js', file));
  return existsSync(builder) ? `node ${quoted(builder)}` : `npm run ${script}`;
}

function quoted(path: string): string {
  if (process.platform === 'win32') return `"${path}"`;
  return /^[\w@+./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
