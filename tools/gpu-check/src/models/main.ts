/** Times whole models on the GPU backends, beside PyTorch. It runs from the archive, where its workers are. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runCommand } from '../../../bench/src/command.js';
import { DEFAULT_ALLOCATOR, Worker } from '../../../bench/src/contenders/worker.js';
import { findModels, type ModelFile, type Size } from '../../../bench/src/models/folder.js';
import { measureModel, type Timed, type Untimed } from '../../../bench/src/models/measure.js';
import type { Side } from '../../../bench/src/models/sides.js';
import { modelTables } from '../../../bench/src/report/model-tables.js';
import { withProgress } from '../../../bench/src/report/progress.js';
import { formatReport, type Report } from '../../../bench/src/report/report.js';
import { DEFAULT_SIZE, parseSize } from '../../../examples/src/model/shapes.js';

/** Latency and throughput of dense layers; depthwise layers; normalisations and matmuls; deformable layers. */
const MODELS = 'resnet50,resnet50:16,mobilenet_v3_large,convnext_tiny,deformable_resnet18';
const ROUNDS = 3;

function pytorch(): Worker {
  const env = { BENCH_DEVICE: process.env.VISIONOPS_BENCH_TORCH_DEVICE ?? 'cuda' };
  return Worker.python('torch_models.py', availableParallelism(), env);
}

function ours(backend: string): Side {
  if (backend !== 'cuda' && backend !== 'webgpu')
    throw new Error(`--backends must be cuda, webgpu or both, got '${backend}'`);
  const env = { ...DEFAULT_ALLOCATOR, BENCH_BACKEND: backend };
  return { name: backend, starts: [() => Worker.node('model.mjs', 1, process.cwd(), env)] };
}

/** Each of `models` is a name of torchvision's, and perhaps a batch, as in resnet50:16. */
async function exported(models: readonly string[], { height, width }: Size): Promise<ModelFile[]> {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-models-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const exporter = pytorch();
  const files: ModelFile[] = [];
  for (const model of models) {
    const [, name, batch = '1'] = /^(\w+)(?::([1-9]\d*))?$/.exec(model) ?? [];
    if (!name) throw new Error(`--models must be like resnet18,resnet50:16, got '${model}'`);
    const path = join(folder, `${files.length}.onnx`);
    await exporter.ask('export', name, [Number(batch), 3, height, width], path);
    files.push({ name, path, sample: undefined });
  }
  return files;
}

/** Every side must run every model, and agree with the first. */
function reportOf(outcomes: readonly (Timed | Untimed)[]): Omit<Report, 'measurements'> {
  const timed = outcomes.filter((outcome) => 'figures' in outcome);
  const reasonsOf = (outcome: Timed | Untimed): readonly string[] =>
    'reason' in outcome ? [outcome.reason] : outcome.absences;
  return {
    context: [
      `float32 without TF32; arrays in and out, medians of ${ROUNDS} rounds`,
      ...new Set(timed.flatMap(({ figures }) => figures.map(({ description }) => description))),
    ],
    // The steady times alone, since PyTorch tries several ways as it starts.
    tables: modelTables(timed, []).slice(0, 1),
    failures: outcomes.flatMap((outcome) => reasonsOf(outcome).map((reason) => `${outcome.name}: ${reason}`)),
  };
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      backends: { type: 'string', default: 'cuda,webgpu' },
      models: { type: 'string', default: MODELS },
      folder: { type: 'string' },
      size: { type: 'string' },
      markdown: { type: 'string' },
    },
  });
  const size = values.size === undefined ? undefined : parseSize(values.size);
  const sides = values.backends.split(',').map(ours);
  if (!values.folder) sides.push({ name: 'PyTorch', starts: [pytorch] });
  const files = values.folder
    ? findModels(values.folder, /^/)
    : await exported(values.models.split(','), size ?? DEFAULT_SIZE);

  const outcomes: (Timed | Untimed)[] = [];
  await withProgress(
    files,
    ({ name }) => name,
    async (file) => {
      outcomes.push(await measureModel(file, sides, size, ROUNDS));
      // After each, so that a run which is cut short still leaves a table.
      if (values.markdown) writeFileSync(values.markdown, formatReport(reportOf(outcomes)));
    },
  );
  const report = reportOf(outcomes);
  console.log(formatReport(report));
  if (report.failures.length > 0) throw new Error(report.failures.join('\n'));
}

await runCommand(main);
