/** Chooses one of the two builds, and loads it. */
import { reserveMemory } from './binding.js';
import { messageOf } from './fault.js';
import { builtin, installedFile } from './node.js';
import { Runtime } from './runtime.js';
import { INSTALL_COMPILER } from './toolchain.js';

export type Build = 'simd' | 'relaxed-simd';

export interface Binary {
  readonly build: Build;
  readonly module: WebAssembly.Module;
  /** On the caller's thread, since a call is refused or declined before it returns. It never computes. */
  readonly checker: Runtime;
}

/** For one plan at a time, whose tables may take 256 MiB, beside its description. */
const CHECKER_BYTES = 2 ** 30;
const MAGIC = [0x00, 0x61, 0x73, 0x6d];

/** Whether a module is valid whose one function takes a vector, and applies `instruction` to `arity` copies of it. */
function hasInstruction(instruction: number[], arity: number): boolean {
  const [V128, LOCAL_GET, END] = [0x7b, 0x20, 0x0b];
  const sized = (bytes: number[]): number[] => [bytes.length, ...bytes];
  const body = [0, ...Array.from({ length: arity }, () => [LOCAL_GET, 0]).flat(), ...instruction, END];
  const sections = [
    [1, ...sized([1, 0x60, 1, V128, 1, V128])],
    [3, ...sized([1, 0])],
    [10, ...sized([1, ...sized(body)])],
  ];
  return WebAssembly.validate(Uint8Array.from([...MAGIC, 1, 0, 0, 0, ...sections.flat()]));
}

function bestBuild(): Build {
  const [F32X4_RELAXED_MADD, F32X4_ADD] = [
    [0xfd, 0x85, 0x02],
    [0xfd, 0xe4, 0x01],
  ];
  if (typeof WebAssembly === 'undefined') throw new Error('WebAssembly is missing or switched off here');
  if (hasInstruction(F32X4_RELAXED_MADD, 3)) return 'relaxed-simd';
  if (hasInstruction(F32X4_ADD, 2)) return 'simd';
  throw new Error("this engine lacks WebAssembly's 128-bit SIMD");
}

async function compileFile(path: string, fs: typeof import('node:fs')): Promise<WebAssembly.Module> {
  if (!fs.existsSync(path))
    throw new Error(
      `${path} is missing. In a checkout, \`npm run build\` makes the binaries. ${INSTALL_COMPILER}`,
    );
  return WebAssembly.compile(await fs.promises.readFile(path));
}

async function compileResponse(response: Response): Promise<WebAssembly.Module> {
  const remedy = "Serve the package's .wasm files beside its scripts";
  if (!response.ok) throw new Error(`the server answered with status ${response.status}. ${remedy}`);
  // This compiles as the bytes arrive, and lets a browser keep the machine code for the next visit.
  if (response.headers.get('content-type') === 'application/wasm')
    return WebAssembly.compileStreaming(response);
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (MAGIC.every((byte, i) => bytes[i] === byte)) return WebAssembly.compile(bytes);
  const isHtml = /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 256)));
  throw new Error(
    `the server answered with ${isHtml ? 'HTML' : 'something else'}, not WebAssembly. ${remedy}`,
  );
}

async function compileBuild(build: Build): Promise<WebAssembly.Module> {
  if (builtin) return compileFile(installedFile(builtin, `${build}.wasm`), builtin('fs'));
  // Bundlers know this form, and no other.
  const url =
    build === 'simd'
      ? new URL('./simd.wasm', import.meta.url)
      : new URL('./relaxed-simd.wasm', import.meta.url);
  try {
    return await compileResponse(await fetch(url));
  } catch (cause) {
    throw new Error(`${url} did not load: ${messageOf(cause)}`, { cause });
  }
}

async function load(): Promise<Binary> {
  const build = bestBuild();
  const module = await compileBuild(build);
  return { build, module, checker: await Runtime.open(module, reserveMemory(CHECKER_BYTES)) };
}

let loading: Promise<Binary> | undefined;

/** All devices share it. After a failure, the next one tries again. */
export function loadBinary(): Promise<Binary> {
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}
