import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { describeBackend, runMain, userPath } from '../command.js';
import { formatScaling } from '../demo/image.js';
import { readPhoto } from '../demo/photo.js';
import { checkOutput } from '../demo/request.js';
import { readOcrFiles } from './files.js';
import { renderLines } from './picture.js';
import { createTextReader } from './reader.js';

const USAGE = 'npm run ocr -- photo [--out picture.png]';
const DEFAULT_OUTPUT = fileURLToPath(new URL('../../../../out/ocr.png', import.meta.url));
/** Twice what the detector sees, since lines are cut from this copy. */
const LARGEST = { width: 2560, height: 2560 };

await runMain('ocr', async () => {
  const { values, positionals } = parseArgs({
    options: { out: { type: 'string', default: DEFAULT_OUTPUT }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) return console.log(`Usage: ${USAGE}`);
  if (positionals.length !== 1)
    throw new Error(`expected one photo, got ${positionals.length}. Usage: ${USAGE}`);
  const [input, output] = [positionals[0], values.out].map(userPath);
  checkOutput(input, output);

  const photo = await readPhoto(input, LARGEST);
  const device = await createDevice(cpuNative());
  const reader = await createTextReader(device, await readOcrFiles());
  const start = performance.now();
  const lines = await reader.read(photo);
  const milliseconds = (performance.now() - start).toFixed(0);
  for (const { text } of lines) console.log(text);

  // Only the text goes to stdout, so that it can be piped.
  const found = ['No text', '1 line'][lines.length] ?? `${lines.length} lines`;
  console.error(
    `${found} in ${formatScaling(photo.original, photo)}; ${milliseconds} ms on ${describeBackend(device)}`,
  );
  await mkdir(dirname(output), { recursive: true });
  await writeFile(output, await renderLines(photo, lines));
  console.error(`Wrote ${output}`);
});
