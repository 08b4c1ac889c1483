/** `npm run bench:docs -- [PART...] [--models DIR] [flags]` measures the figures in the docs, and writes them in place. */
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { runCommand } from '../command.js';
import { Worker } from '../contenders/worker.js';
import { familyContests } from '../families/tables.js';
import type { Timed } from '../models/measure.js';
import { benchFamilies } from '../modes/families.js';
import { benchLayers } from '../modes/layers.js';
import { benchModels, type ModelReport } from '../modes/models.js';
import { benchPixels } from '../modes/pixels.js';
import { benchScaling } from '../modes/scaling.js';
import { benchTraining } from '../modes/training.js';
import { benchUpscaler } from '../modes/upscaler.js';
import { onBetterThreads, pairRuns, threadsTable } from '../report/model-tables.js';
import { formatReport, type Report, type Table } from '../report/report.js';
import { layerShortfalls, modelShortfalls, shortfalls } from '../report/shortfalls.js';
import { summaryTables } from '../report/summary-tables.js';
import { parseSettings, type Settings } from '../settings.js';
import { layerHeadlines, modelHeadlines } from './headlines.js';
import { fillRegion, replaceRows } from './regions.js';

const ROOT = new URL('../../../../', import.meta.url);
const PAGE = 'docs/performance.md';
const WEBGPU_PAGE = 'docs/webgpu-performance.md';

interface Part {
  readonly flags: string;
  /** By default, the CPU's. */
  readonly page?: string;
  /** The models are not in the repository, so such a part runs only when it has a folder. */
  readonly takesModels?: boolean;
  /** `publish` writes a report, or some of its tables, under the command that measured it. */
  run(settings: Settings, publish: (report: Report, tables?: readonly Table[]) => void): Promise<void>;
}

function rewrite(path: string, change: (page: string) => string): void {
  const file = new URL(path, ROOT);
  writeFileSync(file, change(readFileSync(file, 'utf8')));
  execSync(`npx biome format --write ${path}`, { cwd: ROOT });
}

function fill(path: string, region: string, markdown: string): void {
  rewrite(path, (page) => fillRegion(page, region, markdown));
}

function headline(rows: readonly string[][]): void {
  rewrite('README.md', (page) => replaceRows(page, rows));
}

function timedIn({ measurements }: ModelReport): Timed[] {
  return measurements.filter((outcome) => 'figures' in outcome);
}

async function onOneThreadAndMore(settings: Settings): Promise<[ModelReport, ModelReport]> {
  const alone = await benchModels({ ...settings, threads: 1 });
  const together = await benchModels(settings);
  return [alone, { ...together, failures: [...alone.failures, ...together.failures] }];
}

/** Each fills the page's region of its own name. */
const PARTS: Readonly<Record<string, Part>> = {
  models: {
    flags: '--rounds 5',
    takesModels: true,
    async run(settings, publish) {
      const report = await benchModels(settings);
      const timed = timedIn(report);
      publish(report);
      fill(PAGE, 'models-shortfalls', modelShortfalls(timed));
      headline(modelHeadlines(timed, 'in Node'));
    },
  },
  'wasm-page': {
    flags: '--backend wasm --browser chromium --rounds 3',
    takesModels: true,
    async run(settings, publish) {
      const [alone, together] = await onOneThreadAndMore(settings);
      publish(together, [
        threadsTable(timedIn(alone), timedIn(together), settings.threads),
        ...together.tables.slice(1),
      ]);
      const best = pairRuns(timedIn(alone), timedIn(together)).map(onBetterThreads);
      headline(modelHeadlines(best, 'in a page'));
    },
  },
  'wasm-node': {
    flags: '--backend wasm --rounds 3',
    takesModels: true,
    async run(settings, publish) {
      const [alone, together] = await onOneThreadAndMore(settings);
      publish(together, [threadsTable(timedIn(alone), timedIn(together), settings.threads)]);
    },
  },
  'wasm-layers': {
    flags: '--backend wasm --threads 1 --pass forward --rounds 3',
    async run(settings, publish) {
      const report = await benchLayers(settings);
      publish(report, summaryTables(report.measurements.layers));
    },
  },
  'webgpu-models': {
    flags: '--backend webgpu --rounds 1',
    page: WEBGPU_PAGE,
    takesModels: true,
    async run(settings, publish) {
      const report = await benchModels(settings);
      publish(report, report.tables.slice(0, 2));
    },
  },
  'webgpu-layers': {
    flags: '--backend webgpu --pass forward --rounds 3',
    page: WEBGPU_PAGE,
    run: async (settings, publish) => publish(await benchLayers(settings)),
  },
  standard: {
    flags: '--rounds 5',
    async run(settings, publish) {
      const report = await benchLayers(settings);
      const { layers } = report.measurements;
      const summaries = summaryTables(layers);
      publish(report, summaries);
      const details = report.tables.filter(({ title }) => !summaries.some((each) => each.title === title));
      fill(PAGE, 'layers', formatReport({ ...report, context: [], tables: details }));
      fill(PAGE, 'standard-shortfalls', layerShortfalls('Common layers', layers));
      headline(layerHeadlines(layers));
      writeFileSync(new URL('docs/performance.svg', ROOT), report.chart);
    },
  },
  varied: {
    flags: '--set varied --rounds 3',
    async run(settings, publish) {
      const report = await benchLayers(settings);
      publish(report);
      fill(PAGE, 'varied-shortfalls', layerShortfalls('Awkward layers', report.measurements.layers));
    },
  },
  families: {
    flags: '--families',
    async run(settings, publish) {
      const report = await benchFamilies(settings);
      publish(report, [...report.tables.slice(-1), ...report.tables.slice(0, -1)]);
      fill(
        PAGE,
        'families-shortfalls',
        shortfalls('Between the convolutions', familyContests(report.measurements)),
      );
    },
  },
  upscaler: {
    flags: '--upscaler --rounds 5',
    run: async (settings, publish) => publish(await benchUpscaler(settings)),
  },
  pixels: {
    flags: '--pixels',
    run: async (settings, publish) => publish(await benchPixels(settings)),
  },
  training: {
    flags: '--training',
    run: async (settings, publish) => publish(await benchTraining(settings)),
  },
  scaling: {
    flags: '--scaling --filter 3x3-56|1x1-14|net-depthwise|centernet|rcnn-box --pass forward --rounds 3',
    run: async (settings, publish) => publish(await benchScaling(settings)),
  },
};

async function runPart(name: string, moreFlags: readonly string[]): Promise<void> {
  const { flags, page = PAGE, run } = PARTS[name];
  const args = [...flags.split(' '), ...moreFlags];
  const shown = args.map((arg, i) => (args[i - 1] === '--models' ? 'DIR' : arg));
  const command = shown.map((arg) => (/^[\w-]+$/.test(arg) ? arg : `'${arg}'`)).join(' ');
  const settings = parseSettings(args);
  process.env.VISIONOPS_CPU_ISA = settings.isa ?? '';
  await run(settings, (report, tables = report.tables) => {
    if (report.failures.length > 0) throw new Error(report.failures.join('\n'));
    fill(page, name, `\`npm run bench -- ${command}\`\n\n${formatReport({ ...report, tables })}`);
  });
  console.log(`Wrote the part '${name}', ${process.uptime().toFixed(0)} s in`);
}

await runCommand(async () => {
  const args = process.argv.slice(2);
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const names = firstFlag < 0 ? args : args.slice(0, firstFlag);
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`the parts are ${Object.keys(PARTS).join(', ')}, got '${unknown}'`);
  const flags = args.slice(names.length);
  const models = flags.includes('--models') ? flags.splice(flags.indexOf('--models'), 2) : [];
  const canRun = (name: string): boolean => !PARTS[name].takesModels || models.length > 0;
  const lacking = names.find((name) => !canRun(name));
  if (lacking) throw new Error(`the part '${lacking}' needs --models DIR`);
  const usual = Object.keys(PARTS).filter(canRun);
  const failures: string[] = [];
  for (const name of names.length > 0 ? names : usual) {
    await runPart(name, PARTS[name].takesModels ? [...models, ...flags] : flags).catch((error: Error) =>
      failures.push(`the part '${name}' was not written: ${error.message}`),
    );
    Worker.stopAll();
  }
  if (failures.length > 0) throw new Error(failures.join('\n'));
});
