/** `npm run bench:docs -- [PART...] [flags]` measures the figures in the docs, and writes them in place. */
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { runCommand } from '../command.js';
import { Worker } from '../contenders/worker.js';
import { benchFamilies } from '../modes/families.js';
import { benchLayers } from '../modes/layers.js';
import { benchModels } from '../modes/models.js';
import { benchScaling } from '../modes/scaling.js';
import { benchUpscaler } from '../modes/upscaler.js';
import { formatReport, formatRows, type Report, type Table } from '../report/report.js';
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
  standard: {
    flags: '--rounds 7',
    async run(settings, publish) {
      const report = await benchLayers(settings);
      const { layers } = report.measurements;
      const summaries = summaryTables(layers);
      publish(report, summaries);
      const details = report.tables.filter(({ title }) => !summaries.some((each) => each.title === title));
      fill(PAGE, 'layers', formatReport({ ...report, context: [], tables: details }));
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
    run: async (settings, publish) => publish(await benchLayers(settings)),
  },
  avx2: {
    flags: '--isa avx2 --peers pytorch --filter ^conv2d --pass forward --rounds 3',
    async run(settings, publish) {
      const report = await benchLayers(settings);
      publish(report, summaryTables(report.measurements.layers));
    },
  },
  families: {
    flags: '--families',
    async run(settings, publish) {
      const report = await benchFamilies(settings);
      publish(report, [...report.tables.slice(-1), ...report.tables.slice(0, -1)]);
    },
  },
  upscaler: {
    flags: '--upscaler --rounds 5',
    run: async (settings, publish) => publish(await benchUpscaler(settings)),
  },
  models: {
    flags: '--rounds 5',
    async run(settings, publish) {
      if (settings.mode !== 'models') throw new Error("the part 'models' needs --models DIR");
      publish(await benchModels(settings));
    },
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
  Worker.stopAll();
  console.log(`Wrote the part '${name}', ${process.uptime().toFixed(0)} s in`);
}

await runCommand(async () => {
  const args = process.argv.slice(2);
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const names = firstFlag < 0 ? args : args.slice(0, firstFlag);
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`the parts are ${Object.keys(PARTS).join(', ')}, got '${unknown}'`);
  // The models are not in the repository, so their part runs only when it is named.
  const usual = Object.keys(PARTS).filter((name) => name !== 'models');
  for (const name of names.length > 0 ? names : usual) await runPart(name, args.slice(names.length));
});
