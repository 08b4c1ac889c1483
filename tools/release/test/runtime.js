// What a binary takes from its system's C and C++ libraries, which differ on every platform.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { conv2d } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { cos, pow, sin } from '@visionops/elementwise';

function work(device, calls) {
  const ones = (shape) => device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(1), shape);
  const [x, weight] = [ones([1, 256, 64, 64]), ones([256, 256, 1, 1])];
  for (let i = 1; i < calls; i++) conv2d(x, weight).dispose();
  return conv2d(x, weight);
}

async function expectToMatch(device, operator, exact, values) {
  for (const [Floats, epsilon] of [
    [Float32Array, 2 ** -23],
    [Float64Array, 2 ** -52],
  ]) {
    const given = Floats.from(values);
    const results = await operator(device.tensor(given, [given.length])).read();
    for (const [i, x] of given.entries())
      assert(Math.abs(results[i] / exact(x) - 1) <= 4 * epsilon, `${exact} of ${x} is not ${results[i]}`);
  }
}

if (isMainThread) {
  // Each is the only user of the binary, so its end unloads that, in mid-work.
  for (let i = 0; i < 2; i++) {
    const worker = new Worker(new URL(import.meta.url));
    await once(worker, 'message');
    await worker.terminate();
  }

  const device = await createDevice(cpuNative({ threads: 4 }));
  assert.equal((await work(device, 1).read())[0], 256);

  // The x87's own instructions, which some of these libraries use, lose all accuracy at such angles.
  const angles = [Math.PI, Math.PI / 2, 1e6 * Math.PI, 1e15, 1e22, 1e38];
  await expectToMatch(device, sin, Math.sin, angles);
  await expectToMatch(device, cos, Math.cos, angles);
  await expectToMatch(
    device,
    (x) => pow(x, 1000001),
    (x) => x ** 1000001,
    [1.00001, -0.99999],
  );

  // A fault that is thrown and caught on the device's own thread.
  const { openBackend } = await import('./node_modules/@visionops/cpu-native/dist/backend.js');
  const start = () => openBackend({ instructionSet: '', threads: 2, memoryLimit: 6e6, guarded: false });
  const small = await createDevice({ ...cpuNative(), start });
  await assert.rejects(work(small, 1).read(), { code: 'OUT_OF_MEMORY' });

  work(device, 5000);
  console.log('done');
  process.exit(0);
} else {
  const device = await createDevice(cpuNative({ threads: 3 }));
  for (let i = 0; i < 50; i++) work(device, 20).read();
  parentPort.postMessage('busy');
}
