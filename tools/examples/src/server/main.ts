import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { createUpscaler, loadUpscalerWeights } from '../upscaler.js';
import { startServer } from './server.js';

try {
  const { values } = parseArgs({ options: { port: { type: 'string', default: '8080' } } });
  const device = await createDevice(cpuNative());
  const upscaler = createUpscaler(device, await loadUpscalerWeights());
  const server = await startServer(device, upscaler, Number(values.port));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  console.log(`Try: curl --data-binary @photo.jpg ${url}/upscale --output large.png`);
  // The load command starts the server as its child, which must not outlive it.
  process.send?.(url);
  process.on('disconnect', () => process.exit());
} catch (error) {
  console.error(`server: ${(error as Error).message}`);
  process.exitCode = 1;
}
