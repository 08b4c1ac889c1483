/** Packs the built backends, the conformance suite, the benchmark and Node itself into one archive. */
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const NAME = 'visionops-gpu-check';
const VULKAN_LOADER = '/usr/lib/x86_64-linux-gnu/libvulkan.so.1';

/** Paths in the archive, and where they come from. */
function copiedFiles(): [string, string][] {
  const packages = ['packages', 'backends'].flatMap((kind) =>
    readdirSync(join(ROOT, kind)).map((name) => `${kind}/${name}`),
  );
  const from = (target: string, source: string, names: string[]): [string, string][] =>
    names.map((name) => [join(target, name), join(ROOT, source, name)]);
  return [
    ['node', process.execPath],
    ['lib/libvulkan.so.1', VULKAN_LOADER],
    ...from('.', 'tools/gpu-check/src', ['run.sh']),
    ...from('workers', 'tools/bench/src/workers', ['torch_peer.py', 'torch_families.py', 'wire.py']),
    ...from('workers', 'tools/gpu-check/src/models', ['torch_models.py']),
    ...from('node_modules/webgpu', 'backends/webgpu/node_modules/webgpu', [
      'package.json',
      'index.js',
      'dist/linux-x64',
    ]),
    ...from('node_modules/@bufbuild/protobuf', 'packages/onnx/node_modules/@bufbuild/protobuf', [
      'package.json',
      'dist/esm',
    ]),
    ...packages
      .filter((folder) => existsSync(join(ROOT, folder, 'dist')))
      .flatMap((folder) =>
        from(`node_modules/@visionops/${basename(folder)}`, folder, ['package.json', 'dist']),
      ),
  ];
}

function pack(archive: string, staging: string): void {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new Error('it carries this Node, so pack it on Linux and x86-64');
  if (!existsSync(join(ROOT, 'backends/cuda/dist/visionops.node')))
    throw new Error('the CUDA backend is not built; that needs nvcc');
  if (!existsSync(VULKAN_LOADER)) throw new Error(`${VULKAN_LOADER} is missing; install libvulkan1`);
  const folder = join(staging, NAME);
  const files = copiedFiles();
  for (const [target, source] of files)
    cpSync(source, join(folder, target), { recursive: true, dereference: true });
  const copiedPackages = files
    .filter(([target]) => target.endsWith('package.json'))
    .map(([, source]) => JSON.parse(readFileSync(source, 'utf8')).name);
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: {
      conformance: 'tools/conformance/src/run.ts',
      'tensor-cores': 'tools/conformance/src/tensor-cores.ts',
      'bench/main': 'tools/bench/src/main.ts',
      'bench/models': 'tools/gpu-check/src/models/main.ts',
      'workers/model': 'tools/gpu-check/src/models/worker.ts',
    },
    external: [...copiedPackages, '@visionops/conformance/chromium'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outdir: folder,
    outExtension: { '.js': '.mjs' },
  });
  execFileSync('tar', ['-czf', archive, '-C', staging, NAME]);
}

const destination = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? 'out');
const [archive, staging] = [join(destination, `${NAME}.tar.gz`), mkdtempSync(join(tmpdir(), `${NAME}-`))];
try {
  mkdirSync(destination, { recursive: true });
  pack(archive, staging);
  console.log(`Wrote ${archive} (${(statSync(archive).size / 2 ** 20).toFixed(1)} MiB). On the GPU machine:`);
  console.log(`  tar xf ${NAME}.tar.gz && ${NAME}/run.sh`);
} catch (error) {
  console.error(`gpu-check: ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  rmSync(staging, { recursive: true });
}
