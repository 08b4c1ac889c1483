import { type BackendPlugin, createDevice } from '@visionops/core';
import { loadOnnx } from '@visionops/onnx';
import { describeDevice, disposeAll, download, upload } from '../device.js';
import type { OpenModel, ReadFile } from './opened.js';

export async function openOurs(plugin: BackendPlugin, read: ReadFile, file: string): Promise<OpenModel> {
  const [device, bytes] = await Promise.all([createDevice(plugin), read(file)]);
  const model = await loadOnnx(device, bytes, { externalData: read });
  return {
    description: describeDevice(device),
    async run(arrays) {
      const inputs = upload(device, arrays);
      return download(await model.run(inputs).finally(() => disposeAll(inputs)));
    },
  };
}
