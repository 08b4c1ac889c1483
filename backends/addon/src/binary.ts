/**
 * Where a backend's binary is, and how to make it. A bundler cannot hold a binary, so all of this is hidden from
 * it, and the bundle looks for the installed package when it runs.
 */
import { existsSync, readdirSync } from 'node:fs';
import Module from 'node:module';
import { basename, dirname, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { platformName, thisPlatform } from './platform.js';

declare const __webpack_require__: unknown;
declare const __non_webpack_require__: NodeJS.Require;

/** What a native backend says of its own package. */
export interface Installation {
  /** The package's name, without the scope. */
  readonly id: string;
  /** The URL or path of a module in its dist/, or of the bundle that took that module in. */
  readonly module: string;
  /** The npm script that builds it in a checkout, and what that needs. */
  readonly build: { readonly script: string; readonly needs: string };
  /** What else a user can do where it has no binary. */
  readonly alternative?: string;
  /**
   * Never called. File tracers read it to learn what a deployment needs: @vercel/nft and Turbopack follow paths
   * from `__dirname`, and a trace of webpack's output follows the package's names back to those paths.
   */
  readonly forTracers: () => string[];
}

/** `createRequire`, which webpack would replace with `undefined` if it saw the name. */
export const requireFrom: (file: string | URL) => NodeJS.Require = Reflect.get(Module, 'createRequire');

function attempt(resolve: () => string): string | undefined {
  try {
    return resolve();
  } catch {
    return undefined;
  }
}

/** An install from a git URL has the package inside `visionops`. */
function distByName(id: string, { resolve }: NodeJS.Require): string | undefined {
  const name = `@visionops/${id}`;
  const entry =
    attempt(() => resolve(name)) ?? attempt(() => requireFrom(resolve(`visionops/${id}`)).resolve(name));
  return entry && dirname(entry);
}

/** The module's own folder, unless that is a bundle's. */
function distAround(id: string, module: string): string | undefined {
  const folder = dirname(module.startsWith('file:') ? fileURLToPath(module) : module);
  return folder.endsWith(`${sep}${id}${sep}dist`) ? folder : undefined;
}

/** The package's dist/, unless the code was bundled and the package left behind. */
export function distFolder({ id, module }: Installation): string | undefined {
  if (typeof __webpack_require__ !== 'function')
    return distAround(id, module) ?? distByName(id, requireFrom(module));
  // webpack gives the place that the module had when it was bundled, perhaps on another machine.
  return distByName(id, __non_webpack_require__) ?? distAround(id, module);
}

/** Turbopack's trace copies a binary from pnpm's store without the link that leads to it. */
function inPnpmStore(dist: string, name: string): string | undefined {
  // dist/ is STORE/ENTRY/node_modules/@visionops/ID/dist.
  const store = dist.split(sep).slice(0, -5).join(sep);
  if (basename(store) !== '.pnpm') return undefined;
  const prefix = `${name.replace('/', '+')}@`;
  const entry = readdirSync(/* turbopackIgnore: true */ store).find((folder) => folder.startsWith(prefix));
  return entry && `${store}/${entry}/node_modules/${name}`;
}

/** Loads the binary that was built in dist/ if there is one, and else this platform's prebuilt one. */
export function requireBinary(dist: string, id: string): unknown {
  const built = `${dist}${sep}visionops.node`;
  const load = requireFrom(built);
  if (existsSync(built)) return load(built);
  const name = `@visionops/${id}-${platformName(thisPlatform())}`;
  const linked = attempt(() => load.resolve(`${name}/visionops.node`));
  return load(linked ?? `${inPnpmStore(dist, name) ?? name}/visionops.node`);
}

/** An installed package builds with its own build.js, and a checkout with an npm script. */
export function remedyFor(dist: string, { build: { script, needs }, alternative }: Installation): string {
  const isInstalled = dist.split(sep).includes('node_modules');
  const command = isInstalled ? `node ${quoted(`${dirname(dist)}${sep}build.js`)}` : `npm run ${script}`;
  return `Build it on this machine with \`${command}\`, which needs ${needs}${alternative ? `, or ${alternative}` : ''}`;
}

function quoted(path: string): string {
  if (process.platform === 'win32') return `"${path}"`;
  return /^[\w@+./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
