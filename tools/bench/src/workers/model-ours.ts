import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { loadOnnx } from '@visionops/onnx';
import { describeDevice, disposeAll, download, upload } from '../contenders/ours.js';
import { threads } from './serve.js';
import { serveModel } from './serve-model.js';

const device = await createDevice(cpuNative({ threads }));

await serveModel(describeDevice(device), async (path) => {
  const externalData = (location: string): Promise<Uint8Array> => readFile(join(dirname(path), location));
  const model = await loadOnnx(device, await readFile(path), { externalData });
  return async (arrays) => {
    const inputs = upload(device, arrays);
    return download(await model.run(inputs).finally(() => disposeAll(inputs)));
  };
});
