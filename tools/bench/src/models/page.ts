/** A model in a browser of its own. The page asks this server for its commands: see pages/serve.ts. */
import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { buffer, json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { launchFirefox } from '@visionops/conformance/firefox';
import { type Browser, findProgram, ISOLATED, type Reply, serveSite } from '@visionops/conformance/site';
import type { Runner } from '../contenders/contender.js';
import { WorkerEnded } from '../contenders/worker.js';
import { ARRAY_TYPES, type HostTensor, type HostTensors, mapValues } from '../host-tensor.js';
import type { PageCommand, PageReply, PageRequest } from '../pages/serve.js';
import type { ModelRequest, Usage } from './opened.js';

type Tools = typeof import('@visionops/conformance/chromium');

/** Loaded on demand: the GPU check's archive has the benchmark without Playwright and esbuild. */
const tools = (): Promise<Tools> => import('@visionops/conformance/chromium');
const bundle: Tools['bundle'] = async (...args) => (await tools()).bundle(...args);
const launchChromium: Tools['launchChromium'] = async (...args) => (await tools()).launchChromium(...args);

export const BROWSERS = {
  chromium: { program: 'chromium', launch: launchChromium },
  firefox: { program: 'firefox-esr', launch: launchFirefox },
} as const;
export type BrowserName = keyof typeof BROWSERS;

const PAGES = fileURLToPath(new URL('../pages/', import.meta.url));
/** The browser's own start is over by the time that the timed page opens. */
const WAITING_PAGE = '<meta http-equiv="refresh" content="2; url=/timed.html">';
const TIMED_PAGE = '<!doctype html><script type="module" src="/main.js"></script>';

/** A runtime's scripts and WebAssembly, by their paths. */
type Files = Readonly<Record<string, string | Uint8Array>>;

async function readFiles(folder: string, ...names: string[]): Promise<Files> {
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [`/${name}`, await readFile(join(folder, name))])),
  );
}

function bytesOf({ data }: HostTensor): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

const open = new Set<Page>();

export class Page {
  readonly #browser: BrowserName;
  readonly #threads: number;
  readonly #files: Promise<Files>;
  readonly #fetched = new Set<string>();
  /** Has 'command' for the page, and 'reply' from it. */
  readonly #events = new EventEmitter();
  readonly #received = new Map<string, Uint8Array>();
  #running!: Browser;
  #closeSite = (): void => {};
  #loaded!: { description: string; loadMilliseconds: number };

  static ofOurs(browser: BrowserName, threads: number): Page {
    const dist = dirname(fileURLToPath(import.meta.resolve('@visionops/wasm')));
    const files = async (): Promise<Files> => ({
      '/main.js': await bundle("import './ours.ts'", PAGES, true),
      '/worker.js': await bundle("import './worker.js'", dist, true),
      ...(await readFiles(dist, 'simd.wasm', 'relaxed-simd.wasm')),
    });
    return new Page(browser, threads, files());
  }

  /** Its smallest build: the one that has only the wasm provider. */
  static ofOnnxruntime(browser: BrowserName, threads: number, packageFolder: string): Page {
    const dist = join(packageFolder, 'node_modules/onnxruntime-web/dist');
    const library = 'ort.wasm.bundle.min.mjs';
    const files = async (): Promise<Files> => ({
      '/main.js': `import * as ort from '/${library}';${await bundle("import './onnxruntime.ts'", PAGES, true)}`,
      ...(await readFiles(dist, library, 'ort-wasm-simd-threaded.wasm')),
    });
    return new Page(browser, threads, files());
  }

  static async closeAll(): Promise<void> {
    for (const page of open) {
      await page.#running?.close();
      page.#closeSite();
    }
    open.clear();
  }

  private constructor(browser: BrowserName, threads: number, files: Promise<Files>) {
    this.#browser = browser;
    this.#threads = threads;
    this.#files = files;
    open.add(this);
  }

  async load(request: ModelRequest): Promise<Runner> {
    const { program, launch } = BROWSERS[this.#browser];
    const executable = findProgram(program);
    if (!executable) throw new WorkerEnded(`${program} is not on the PATH`);
    const files = await this.#files;
    const answer = (message: IncomingMessage): Promise<Reply | undefined> =>
      this.#answer(message, request, files);
    const { url, close } = await serveSite(
      { '/': WAITING_PAGE, '/timed.html': TIMED_PAGE },
      { headers: ISOLATED, answer },
    );
    this.#closeSite = close;
    this.#running = await launch(executable, url);
    this.#loaded = await this.#nextReply();
    return {
      results: async () => this.#withValues(await this.#send(['results'])),
      time: (duration) => this.#send(['time', duration]),
      dispose: async () => {},
    };
  }

  async ask<Value>(question: 'describe' | 'usage'): Promise<Value> {
    const { description, loadMilliseconds } = this.#loaded;
    if (question === 'describe') return description as Value;
    const files = await this.#files;
    const fetchedBytes = [...this.#fetched].reduce(
      (sum, path) => sum + gzipSync(files[path], { level: 9 }).length,
      0,
    );
    return { loadMilliseconds, fetchedBytes } satisfies Usage as Value;
  }

  #send<Value>(command: PageCommand): Promise<Value> {
    this.#events.emit('command', command);
    return this.#nextReply();
  }

  async #nextReply<Value>(): Promise<Value> {
    const ended = this.#running.ended.then(() =>
      Promise.reject(new WorkerEnded(`${this.#browser} has ended`)),
    );
    const [{ value, error }] = (await Promise.race([once(this.#events, 'reply'), ended])) as [PageReply];
    if (error) throw new Error(error);
    return value as Value;
  }

  #withValues(specs: PageRequest['inputs']): HostTensors {
    return mapValues(specs, ({ dtype, shape }, name) => {
      const { buffer: bytes } = new Uint8Array(this.#received.get(name) as Uint8Array);
      return { data: new ARRAY_TYPES[dtype](bytes), shape, dtype };
    });
  }

  async #answer(message: IncomingMessage, request: ModelRequest, files: Files): Promise<Reply | undefined> {
    const { url = '' } = message;
    const [, route, encodedName = ''] = url.split('/');
    const name = decodeURIComponent(encodedName);
    const { path, externalFiles, inputs } = request;
    const binary = (body: Uint8Array): Reply => ({ body, type: 'application/octet-stream' });
    if (route === 'request') {
      const specs = mapValues(inputs, ({ dtype, shape }) => ({ dtype, shape }));
      const body: PageRequest = {
        file: basename(path),
        externalFiles,
        inputs: specs,
        threads: this.#threads,
      };
      return { body: JSON.stringify(body) };
    }
    if (route === 'model' && [basename(path), ...externalFiles].includes(name))
      return binary(await readFile(join(dirname(path), name)));
    if (route === 'input' && Object.hasOwn(inputs, name)) return binary(bytesOf(inputs[name]));
    if (route === 'output') {
      this.#received.set(name, await buffer(message));
      return { body: '' };
    }
    if (route === 'reply') {
      const command = once(this.#events, 'command');
      this.#events.emit('reply', await json(message));
      return { body: JSON.stringify((await command)[0]) };
    }
    if (!Object.hasOwn(files, url)) return undefined;
    this.#fetched.add(url);
    return { body: files[url] };
  }
}
