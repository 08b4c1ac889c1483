/** `npm run bench:docs -- [PART...] [--models DIR] [flags]` measures the figures in the docs, and writes them in place. */
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { runCommand } from '../command.js';
import { Worker } from '../contenders/worker.js';
import { familyContests } from '../families/tables.js';
import { benchFamilies } from '../modes/families.js';
import { benchLayers } from '../modes/layers.js';
import { benchModels } from '../modes/models.js';
import { benchScaling } from '../modes/scaling.js';
import { benchUpscaler } from '../modes/upscaler.js';
import { modelOverviewRows } from '../report/model-tables.js';
import { formatReport, formatRows, type Report, type Table } from '../report/report.js';
import { layerShortfalls, modelShortfalls, shortfalls } from '../report/shortfalls.js';
import { overviewRows, summaryTables } from '../report/summary-tables.js';
import { parseSettings, type Settings } from '../settings.js';
import { fillRegion } from './regions.js';

const ROOT = new URL('../../../../', import.meta.url);
const PAGE = 'docs/performance.md';

interface Part {
  readonly flags: string;
  /** `publish` writes a report, or some of its tables, under the command that measured it. */
  run(settings: Settings, publish: (report: Report, tables?: readonly Table[]) => void): Promise<void>;
}

function fill(path: string, region: string, markdown: string): void {
  const file = new URL(path, ROOT);
  writeFileSync(file, fillRegion(readFileSync(file, 'utf8'), region, markdown));
  execSync(`npx biome format --write ${path}`, { cwd: ROOT });
}

/** Each fills the page's region of its own name. */
const PARTS: Readonly<Record<string, Part>> = {
  models: {
    flags: '--rounds 5',
    async run(settings, publish) {
      const report = await benchModels(settings);
      const timed = report.measurements.filter((outcome) => 'figures' in outcome);
      publish(report);
      fill(PAGE, 'models-shortfalls', modelShortfalls(timed));
      fill('README.md', 'models', formatRows(modelOverviewRows(timed)));
    },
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
      fill(
        'README.md',
        'overview',
        `${formatRows(overviewRows(layers))}\n\n${report.context.slice(0, 2).join('; ')}.`,
      );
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
  scaling: {
    flags: '--scaling --filter 3x3-56|1x1-14|net-depthwise|centernet|rcnn-box --pass forward --rounds 3',
    run: async (settings, publish) => publish(await benchScaling(settings)),
  },
};

async function runPart(name: string, moreFlags: readonly string[]): Promise<void> {
  const { flags, run } = PARTS[name];
  const args = [...flags.split(' '), ...moreFlags];
  const shown = args.map((arg, i) => (args[i - 1] === '--models' ? 'DIR' : arg));
  const command = shown.map((arg) => (/^[\w-]+$/.test(arg) ? arg : `'${arg}'`)).join(' ');
  const settings = parseSettings(args);
  process.env.VISIONOPS_CPU_ISA = settings.isa ?? '';
  await run(settings, (report, tables = report.tables) => {
    if (report.failures.length > 0) throw new Error(report.failures.join('\n'));
    fill(PAGE, name, `\`npm run bench -- ${command}\`\n\n${formatReport({ ...report, tables })}`);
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
  if (names.includes('models') && models.length === 0)
    throw new Error("the part 'models' needs --models DIR");
  // The models are not in the repository, so their part runs only when it has a folder.
  const usual = Object.keys(PARTS).filter((name) => name !== 'models' || models.length > 0);
  const failures: string[] = [];
  for (const name of names.length > 0 ? names : usual) {
    await runPart(name, name === 'models' ? [...models, ...flags] : flags).catch((error: Error) =>
      failures.push(`the part '${name}' was not written: ${error.message}`),
    );
    Worker.stopAll();
  }
  if (failures.length > 0) throw new Error(failures.join('\n'));
});
