/** Incremental C++ builds: only what changed is compiled again. */
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const require = createRequire(import.meta.url);

const ADDON = fileURLToPath(new URL('..', import.meta.url));

/** Stamped on every addon, so that src/addon.ts can refuse one of another version. */
const VERSION: string = JSON.parse(readFileSync(join(ADDON, 'package.json'), 'utf8')).version;

const NAPI_VERSION = 8;

export const ADDON_HEADER = 'addon/native/precompiled.h';
export const KERNEL_HEADER = 'cpu-kernels/precompiled.h';

// On Windows, GCC does not align the stack for AVX.
const DEFAULT_CXX = process.platform === 'win32' ? 'clang++' : 'c++';

export const STRICT: boolean = process.env.CI === 'true';

// Contraction is off because box arithmetic must round after every operation.
const FLAGS = [
  ...['-std=c++20', '-O2', '-ffp-contract=off', '-fno-math-errno'],
  ...['-fPIC', '-fvisibility=hidden', '-pthread'],
];
const WARNINGS = ['-Wall', '-Wextra', ...(STRICT ? ['-Werror'] : [])];
const USER_FLAGS = process.env.CXXFLAGS?.match(/\S+/g) ?? [];

export interface Unit {
  readonly source: string;
  /** Where its object goes, within the program's `objects`. */
  readonly folder?: string;
  readonly flags?: readonly string[];
  /** Files that it depends on without including them. */
  readonly embeds?: readonly string[];
  /**
   * A header, named from `backends/`, that is precompiled: most units take longer to read the standard library than
   * to compile. The units of a folder that name one header have the same flags.
   */
  readonly header?: string | undefined;
}

export interface Program {
  /** In the order of linking. */
  readonly units: readonly Unit[];
  /** For compiling and for linking. */
  readonly flags?: readonly string[];
  readonly linkFlags?: readonly string[];
  readonly objects: string;
  readonly output: string;
}

interface Precompiled {
  readonly file: string;
  /** For a unit that starts from it. */
  readonly flags: readonly string[];
}

/** The system that a compiler builds for. */
export interface Target {
  readonly os: NodeJS.Platform;
  /** The first arguments of every command. */
  readonly args: readonly string[];
}

const THIS_SYSTEM: Target = { os: process.platform, args: [] };

/** macOS leaves Node-API for the loader to find, and Windows has no C++ library of its own for Clang. */
const ADDON_LINK_FLAGS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  darwin: ['-undefined', 'dynamic_lookup'],
  win32: ['-static-libstdc++', '-static-libgcc'],
};

/** The folder of a package of headers. */
export function folderOf(name: string): string {
  return dirname(require.resolve(name));
}

/** A compiler, run in a package's folder. Every path is relative to that. */
export class Compiler {
  /** Lets sources include `addon/native/...` and `cpu-kernels/...`. */
  readonly includes: readonly string[];

  private constructor(
    private readonly root: string,
    readonly command: string,
    readonly version: string,
    private readonly target: Target,
  ) {
    this.includes = ['-I', relative(root, dirname(ADDON))];
  }

  /** `undefined` if the command does not start. */
  static async find(root: string, command: string, target = THIS_SYSTEM): Promise<Compiler | undefined> {
    const found = await promisify(execFile)(command, [...target.args, '--version']).catch(() => undefined);
    return found && new Compiler(root, command, found.stdout, target);
  }

  static async cxx(root: string, command = process.env.CXX || DEFAULT_CXX): Promise<Compiler> {
    const compiler = await Compiler.find(root, command);
    if (compiler) return compiler;
    throw new Error(
      `A C++20 compiler is needed, and '${command}' did not start. Install g++ or clang, or set CXX`,
    );
  }

  get isClang(): boolean {
    return this.version.includes('clang');
  }

  /** The names that the preprocessor defines under `flags`. */
  async predefinedMacros(flags: readonly string[]): Promise<Set<string>> {
    const args = [...this.target.args, ...flags, '-dM', '-E', '-x', 'c++', '-'];
    const running = promisify(execFile)(this.command, args);
    running.child.stdin?.end();
    return new Set((await running).stdout.match(/(?<=^#define )\w+/gm));
  }

  /** Subfolders included. */
  sourcesIn(folder: string): Unit[] {
    const names = readdirSync(resolve(this.root, folder), { recursive: true, encoding: 'utf8' });
    return names
      .filter((name) => name.endsWith('.cc'))
      .sort()
      .map((name) => ({ source: join(folder, name) }));
  }

  /** The queue and the engine, without Node-API. */
  sharedUnits(): Unit[] {
    const units = this.sourcesIn(relative(this.root, join(ADDON, 'native')));
    return units
      .filter(({ source }) => !['binding.cc', 'windows_imports.cc'].includes(basename(source)))
      .map((unit) => ({ ...unit, header: ADDON_HEADER }));
  }

  /** Runs the compiler with `args`, unless `output` is newer than all that it was made from, in the same way. */
  async make(output: string, args: readonly string[], embeds: readonly string[] = []): Promise<void> {
    const stem = join('build', 'recipes', output.replace(/[\\/]/g, '-'));
    const [recipeFile, dependencyFile] = ['.txt', '.d'].map((ending) => join(this.root, stem + ending));
    const recipe = `${this.version}${[...this.target.args, ...args].join(' ')}`;
    if (existsSync(recipeFile) && readFileSync(recipeFile, 'utf8') === recipe) {
      const included = readFileSync(dependencyFile, 'utf8').match(/\S+\.(cc|cuh?|h|inc)(?=\s)/g) ?? [];
      const modified = (path: string): number =>
        statSync(resolve(this.root, path), { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;
      if ([...included, ...embeds].every((source) => modified(source) < modified(output))) return;
    }
    mkdirSync(dirname(recipeFile), { recursive: true });
    rmSync(recipeFile, { force: true });
    await this.#run([...args, '-MMD', '-MF', `${stem}.d`], output);
    writeFileSync(recipeFile, recipe);
  }

  /** Gives the units' objects, in their order. */
  async compile({ units, flags = [], objects }: Omit<Program, 'output'>): Promise<string[]> {
    const argsOf = (unit: Unit): string[] =>
      [FLAGS, WARNINGS, this.includes, unit.flags ?? [], flags, USER_FLAGS].flat();
    const homeOf = ({ folder = '' }: Unit): string => join(objects, folder);
    const objectOf = (unit: Unit): string =>
      join(homeOf(unit), `${unit.source.replace(/^\W+|\.cc$/g, '').replace(/[\\/]/g, '-')}.o`);
    const headers = new Map<string, Promise<Precompiled>>();
    const headerOf = (unit: Unit): Promise<Precompiled> | undefined => {
      if (!unit.header) return undefined;
      const key = join(homeOf(unit), unit.header);
      if (!headers.has(key)) headers.set(key, this.#precompile(unit.header, homeOf(unit), argsOf(unit)));
      return headers.get(key);
    };
    await Promise.all(units.map(headerOf));

    const waiting = units.values();
    const compileWaiting = async (): Promise<void> => {
      for (const unit of waiting) {
        const header = await headerOf(unit);
        const args = [...argsOf(unit), ...(header?.flags ?? []), '-c', unit.source];
        await this.make(objectOf(unit), args, [unit.embeds ?? [], header?.file ?? []].flat());
      }
    };
    await Promise.all(Array.from({ length: availableParallelism() }, compileWaiting));
    return units.map(objectOf);
  }

  async build(program: Program): Promise<void> {
    const { flags = [], linkFlags = [], output } = program;
    const objects = await this.compile(program);
    await this.#run([...objects, '-pthread', ...linkFlags, ...flags, ...USER_FLAGS], output);
  }

  /** A backend's own units, after those that every Node addon has. */
  addonUnits(units: readonly Unit[]): Unit[] {
    const binding: Unit = {
      source: relative(this.root, join(ADDON, 'native', 'binding.cc')),
      flags: [
        ...[
          '-isystem',
          folderOf('node-addon-api'),
          '-isystem',
          join(folderOf('node-api-headers'), 'include'),
        ],
        ...[
          `-DNAPI_VERSION=${NAPI_VERSION}`,
          '-DNAPI_CPP_EXCEPTIONS',
          '-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
        ],
        '-DBUILDING_NODE_EXTENSION',
        `-DVISIONOPS_VERSION="${VERSION}"`,
      ],
    };
    const imports = this.target.os === 'win32' ? [this.#windowsImports()] : [];
    return [binding, ...imports, ...this.sharedUnits(), ...units];
  }

  /** Builds a Node addon from a backend's own units. */
  buildAddon({ units, linkFlags = [], ...program }: Program): Promise<void> {
    return this.build({
      ...program,
      units: this.addonUnits(units),
      linkFlags: ['-shared', ...(ADDON_LINK_FLAGS[this.target.os] ?? []), ...linkFlags],
    });
  }

  async #precompile(header: string, folder: string, args: readonly string[]): Promise<Precompiled> {
    const file = join(folder, `${header}.${this.isClang ? 'pch' : 'gch'}`);
    const source = relative(this.root, join(dirname(ADDON), header));
    const eager = this.isClang ? ['-fpch-instantiate-templates'] : [];
    await this.make(file, [...args, ...eager, '-x', 'c++-header', '-c', source]);
    // GCC looks for it wherever it looks for the header, and reads the header if it cannot use it.
    return { file, flags: this.isClang ? ['-include-pch', file] : ['-iquote', folder, '-include', header] };
  }

  #windowsImports(): Unit {
    const { js_native_api_symbols, node_api_symbols } =
      require('node-api-headers').symbols[`v${NAPI_VERSION}`];
    const names: string[] = [...js_native_api_symbols, ...node_api_symbols];
    return {
      source: relative(this.root, join(ADDON, 'native', 'windows_imports.cc')),
      flags: [`-DNODE_API_FUNCTIONS=${names.map((name) => `IMPORT(${name})`).join('')}`],
    };
  }

  async #run(args: readonly string[], output: string): Promise<void> {
    mkdirSync(dirname(resolve(this.root, output)), { recursive: true });
    const options = { cwd: this.root, maxBuffer: 1 << 26 };
    const { stderr } = await promisify(execFile)(
      this.command,
      [...this.target.args, ...args, '-o', output],
      options,
    );
    process.stderr.write(stderr);
  }
}

/** For a build script, whose failure is the compiler's message and not a stack. */
export function exitOnFailure(error: Error): never {
  console.error(error.message);
  process.exit(1);
}
