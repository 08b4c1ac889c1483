/** Keeps the reference's results on disk, since computing them takes most of the suite's time. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { threadId } from 'node:worker_threads';
import { cacheReference, type ResultCache } from './execute.js';

/** A quicker result is not worth a file. */
const WORTH_KEEPING_MS = 2;

/** A hash of every script in `folders`, and of the engine that runs them. */
export function hashOfCode(folders: readonly string[]): string {
  const hash = createHash('sha256').update(`${process.versions.v8} ${process.arch}`);
  for (const folder of folders) {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    for (const name of names.filter((each) => /\.[jt]s$/.test(each)).sort()) {
      const code = readFileSync(join(folder, name));
      hash.update(`${name} ${code.length}\n`).update(code);
    }
  }
  return hash.digest('hex');
}

/** A hash of plain data, down to every byte of its typed arrays. */
function hashOfData(data: unknown): string {
  const hash = createHash('sha256');
  const outline = JSON.stringify(data, (_key, value: unknown) => {
    if (ArrayBuffer.isView(value)) {
      hash.update(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      return `${value.constructor.name} of ${value.byteLength} bytes`;
    }
    // JSON alone would confuse NaN with Infinity, and -0 with 0.
    return typeof value === 'object' ? value : inspect(value);
  });
  return hash.update(outline).digest('hex');
}

/** Results are filed under the `version` of the code and the whole call. Those of other versions are deleted. */
export function diskCache(root: string, version: string, worthKeepingMs = WORTH_KEEPING_MS): ResultCache {
  const folder = join(root, version);
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(root)) {
    if (name !== version) rmSync(join(root, name), { recursive: true, force: true });
  }
  return async (call, compute) => {
    const file = join(folder, hashOfData(call));
    if (existsSync(file)) return deserialize(readFileSync(file));
    const start = performance.now();
    const results = await compute();
    if (performance.now() - start < worthKeepingMs) return results;
    // Other test files run meanwhile, and must never read half a file.
    const draft = `${file}.${process.pid}.${threadId}`;
    writeFileSync(draft, serialize(results));
    renameSync(draft, file);
    return results;
  };
}

/** Caches in the checkout's `.cache/reference`, until a package or this suite changes. */
export function cacheReferenceOnDisk(): void {
  const checkout = fileURLToPath(new URL('../../..', import.meta.url));
  const packages = join(checkout, 'packages');
  const builds = readdirSync(packages).map((name) => join(packages, name, 'dist'));
  const code = [...builds.filter((folder) => existsSync(folder)), join(checkout, 'tools/conformance/src')];
  // Node, Deno and Bun run side by side, and must not delete each other's results.
  const engine = parse(process.execPath).name;
  cacheReference(diskCache(join(checkout, '.cache/reference', engine), hashOfCode(code)));
}
