import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { createDevice, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { inspectOnnx, loadOnnx, type OnnxModel } from '@visionops/onnx';
import { describeBackend, printable, runMain, userPath } from '../command.js';
import type { Image, Size } from '../demo/image.js';
import { readPhoto } from '../demo/photo.js';
import { wholeNumber } from '../flags.js';
import { makeInput } from './inputs.js';
import { steadyTime } from './profile.js';
import { describeModel, describeProfile, section } from './report.js';
import { DEFAULT_SIZE, formatSpec, LARGEST_PHOTO, parseSize, sizeNear } from './shapes.js';

const USAGE = 'npm run model -- file.onnx [photo] [--size HEIGHTxWIDTH] [--steps 15]';

type Tensors = Record<string, Tensor>;

async function timeRun(
  model: OnnxModel,
  inputs: Tensors,
): Promise<{ milliseconds: number; gave: string[][] }> {
  const start = performance.now();
  const outputs = await model.run(inputs);
  await Promise.all(Object.values(outputs).map((y) => y.read().finally(() => y.dispose())));
  const milliseconds = performance.now() - start;
  return { milliseconds, gave: Object.entries(outputs).map(([name, y]) => [name, formatSpec(y)]) };
}

async function tryModel(
  path: string,
  bytes: Uint8Array,
  size: Size,
  steps: number,
  photo?: Image,
): Promise<void> {
  const device = await createDevice(cpuNative());
  const start = performance.now();
  const model = await loadOnnx(device, bytes, {
    externalData: (file) => readFile(join(dirname(path), file)),
  });
  const loading = performance.now() - start;

  const made = Object.entries(model.inputs).map(([name, spec]) => ({
    name,
    ...makeInput(device, spec, size, photo),
  }));
  if (photo && !made.some(({ source }) => source === 'the photo'))
    throw new Error('no input of this model has the shape and dtype of an image, so it takes no photo');
  const given = made.map(({ name, tensor, source }) => [name, formatSpec(tensor), source]);
  console.log(section(`Runs on ${describeBackend(device)}, with`, given));
  const inputs = Object.fromEntries(made.map(({ name, tensor }) => [name, tensor]));
  await device.idle();

  const first = await timeRun(model, inputs).catch((cause: Error) => {
    const isFree = Object.values(model.inputs).some(
      ({ shape, anyShape }) => anyShape || shape.includes(null),
    );
    throw new Error(`${cause.message}${isFree ? '. The model may need another --size' : ''}`, { cause });
  });
  console.log(section('Results', first.gave));
  const times = [
    [loading.toFixed(1), 'ms to load'],
    [first.milliseconds.toFixed(1), 'ms for the first run, which compiles'],
    [(await steadyTime(() => timeRun(model, inputs))).toFixed(1), 'ms for each later run, with readback'],
  ];
  console.log(section('Time', times, 1));
  console.log(describeProfile(await model.profile(inputs), steps));
}

await runMain('model', async () => {
  const { values, positionals } = parseArgs({
    options: {
      size: { type: 'string' },
      steps: { type: 'string', default: '15' },
      help: { type: 'boolean', short: 'h' },
    },
    allowPositionals: true,
  });
  if (values.help) return console.log(`Usage: ${USAGE}`);
  if (positionals.length < 1 || positionals.length > 2)
    throw new Error(
      `expected a model and at most one photo, got ${positionals.length} files. Usage: ${USAGE}`,
    );
  const steps = wholeNumber('--steps', values.steps, 1_000_000);
  const size = values.size === undefined ? undefined : parseSize(values.size);
  const [path, photoPath] = positionals.map(userPath);

  const bytes = await readFile(path).catch((cause: Error) => {
    throw new Error(`cannot read ${path}: ${cause.message}`, { cause });
  });
  const info = inspectOnnx(bytes);
  const photo = photoPath ? await readPhoto(photoPath, LARGEST_PHOTO) : undefined;
  console.log(
    `${printable(basename(path))}: ${(bytes.length / 2 ** 20).toFixed(1)} MiB, opset ${info.opset}`,
  );
  console.log(describeModel(info));
  if (info.unsupported.length > 0) process.exitCode = 1;
  else await tryModel(path, bytes, size ?? (photo ? sizeNear(photo) : DEFAULT_SIZE), steps, photo);
});
