import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { runCommand } from './command.js';
import { benchFamilies } from './modes/families.js';
import { benchLayers } from './modes/layers.js';
import { benchModels } from './modes/models.js';
import { benchPixels } from './modes/pixels.js';
import { benchScaling } from './modes/scaling.js';
import { benchTraining } from './modes/training.js';
import { benchUpscaler } from './modes/upscaler.js';
import { formatReport } from './report/report.js';
import { parseSettings, USAGE } from './settings.js';

const MODES = {
  layers: benchLayers,
  sweep: benchLayers,
  families: benchFamilies,
  scaling: benchScaling,
  upscaler: benchUpscaler,
  pixels: benchPixels,
  training: benchTraining,
  models: benchModels,
};

function save(file: string | undefined, content: string | undefined): void {
  if (file === undefined || content === undefined) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

async function main(): Promise<void> {
  const settings = parseSettings(process.argv.slice(2));
  if (settings.mode === 'help') return console.log(USAGE);
  if (settings.isa) process.env.VISIONOPS_CPU_ISA = settings.isa;
  const report = await MODES[settings.mode](settings);
  const { context, measurements, failures } = report;
  const markdown = formatReport(report);
  console.log(markdown);
  save(settings.files.markdown, markdown);
  save(settings.files.json, `${JSON.stringify({ context, failures, measurements }, undefined, 2)}\n`);
  save(settings.files.chart, report.chart);
  if (failures.length > 0) throw new Error(failures.join('\n'));
}

await runCommand(main);
