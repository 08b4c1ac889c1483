import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { describeBackend, runMain } from '../command.js';
import { formatScaling } from './image.js';
import { makePanels } from './panels.js';
import { readPhoto } from './photo.js';
import { PANEL, renderPicture } from './picture.js';
import { parseRequest, type Request, USAGE } from './request.js';

async function runDemo({ input, output, credit }: Request): Promise<void> {
  const photo = await readPhoto(input, PANEL);
  const size = formatScaling(photo.original, photo);
  console.log(`Photo: ${credit}, ${size}`);

  const device = await createDevice(cpuNative());
  const backend = describeBackend(device);
  console.log(`Backend: ${backend}\nFirst-call times, with upload and readback:`);
  const panels = await makePanels(device, photo, (name, time) => {
    console.log(`  ${name.padEnd(26)}${time.padStart(10)}`);
  });

  const png = await renderPicture({
    subtitle: `${backend} · first-call times, with upload and readback`,
    credit: `Upscaler weights: @upscalerjs/default-model (MIT) · Photo: ${credit}, ${size}`,
    panels,
  });
  await mkdir(dirname(output), { recursive: true });
  await writeFile(output, png);
  console.log(`Wrote ${output}`);
}

await runMain('demo', async () => {
  const request = parseRequest();
  if (request === 'help') console.log(`Usage: ${USAGE}`);
  else await runDemo(request);
});
