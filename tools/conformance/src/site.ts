/** A page on 127.0.0.1, and the browsers that open it. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, extname, join } from 'node:path';
import type { TestContext } from 'vitest';

const TYPES: Readonly<Record<string, string>> = {
  '': 'text/html',
  '.css': 'text/css',
  '.html': 'text/html',
  '.wasm': 'application/wasm',
};

/** The headers that let a page share memory with its workers. */
export const ISOLATED: Readonly<Record<string, string>> = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

export interface Site {
  /** The page's import map. */
  readonly imports?: object;
  /** Its scripts and WebAssembly are served too. */
  readonly folder?: string;
  /** Of every answer. */
  readonly headers?: Readonly<Record<string, string>>;
  /** It is asked first. */
  readonly answer?: (request: IncomingMessage) => Promise<Reply | undefined> | Reply | undefined;
}

export interface Reply {
  readonly body: string | Uint8Array;
  readonly type?: string;
}

/** One that has been started on a page. */
export interface Browser {
  readonly ended: Promise<unknown>;
  close(): Promise<void>;
}

export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Without it the test is skipped, or fails under CI. */
export function requireProgram(
  { skip }: TestContext,
  name: string,
  remedy = `on Debian: apt-get install ${name}`,
): string {
  const path = findProgram(name);
  if (path) return path;
  const reason = `${name} is not on the PATH; ${remedy}`;
  if (process.env.CI === 'true') throw new Error(reason);
  return skip(reason);
}

/** Serves an empty page, and `files` by their paths. */
export async function serveSite(
  files: Readonly<Record<string, string>>,
  { imports, folder, headers, answer }: Site,
): Promise<{ url: string; close(): void }> {
  const importMap = imports ? `<script type="importmap">${JSON.stringify({ imports })}</script>` : '';
  const known: Record<string, string | undefined> = { '/': '', ...files };
  known['/'] = `<!doctype html>${importMap}${known['/']}`;
  const server = createServer(async (request, response) => {
    const { url = '' } = request;
    const isFile = folder && /^(\/[\w@-]+(\.[\w-]+)*)+$/.test(url);
    const reply = await answer?.(request);
    const body =
      reply?.body ??
      known[url] ??
      (isFile ? await readFile(join(folder, url)).catch(() => undefined) : undefined);
    const type = reply?.type ?? TYPES[extname(url)] ?? 'text/javascript';
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': type, ...headers }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close(),
  };
}
