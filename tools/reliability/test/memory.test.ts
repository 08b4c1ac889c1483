import { usableMemory } from '@visionops/addon/internal';
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deviceOn, guardedBackend, ramp } from '../../../backends/cpu-native/test/support.js';
import { describeScenarios } from './scenarios/describe.js';
import { MiB } from './scenarios/scenario.js';

describe('forgotten tensors', () => {
  for (const backend of ['cpu-native', 'cuda', 'webgpu', 'wasm']) describeScenarios('forgetting', backend);
});

describe('under a memory cap', () => {
  if (process.platform === 'linux') describeScenarios('capped', 'cpu-native', { dataLimit: 600 * 1024 });
  describeScenarios('capped', 'cuda', { env: { EMULATED_MEMORY: String(80 * MiB) } });

  test("a device leaves a part of its container's memory to the rest of the process", () => {
    const cap = vi.spyOn(process, 'constrainedMemory').mockReturnValue(512 * MiB);
    onTestFinished(() => cap.mockRestore());
    expect(usableMemory()).toBe(384 * MiB);
  });

  test.for(['an upload', 'a result'])('packed weights are given up for %s that did not fit', async (kind) => {
    const device = await deviceOn(guardedBackend(12 * MiB));
    onTestFinished(() => device.close());
    // 4 MiB of weights, and as much again once they are packed.
    const [x, weights] = [ramp(device, 1, 512, 8, 8), [1, 2, 3, 4].map(() => ramp(device, 512, 512, 1, 1))];
    const bytesOf = async (y: Tensor) => Buffer.from((await y.read()).buffer);
    const results = () =>
      Promise.all(device.scope(() => weights.map((weight) => bytesOf(conv2d(x, weight)))));
    const first = await results();
    const count = 1.5 * MiB;
    const attempt = async () => {
      using large =
        kind === 'a result' ? device.zeros([count]) : device.tensor(new Float32Array(count), [count]);
      await large.read();
    };
    await expect(attempt()).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
    await device.idle().catch(() => {});
    await attempt();
    expect(Buffer.concat(await results()).equals(Buffer.concat(first))).toBe(true);
  });
});

test('a weight keeps at most eight packed forms between calls', async () => {
  const device = await createDevice(cpuNative({ threads: 1 }));
  onTestFinished(() => device.close());
  const weight = device.zeros([MiB / 4]);
  for (const outputs of [64, 128, 256, 512, 1024, 2048]) {
    for (const weightLayout of ['OIHW', 'IOHW'] as const) {
      const inputs = MiB / 4 / outputs;
      const shape = weightLayout === 'OIHW' ? [outputs, inputs, 1, 1] : [inputs, outputs, 1, 1];
      device.scope(
        () => void conv2d(device.zeros([1, inputs, 4, 4]), weight.reshape(shape), { weightLayout }),
      );
    }
  }
  await device.idle();
  // The weight, its forms, and the one that a call is making, of twelve in all.
  expect(Math.floor(device.memory().peakBytes / MiB)).toBe(1 + 8 + 1);
});

test('the plan cache forgets its oldest plan after 1,024 others', async () => {
  const device = await createDevice();
  const plan = vi.fn(() => () => {});
  device.register({ op: 'conv2d@1', backend: 'reference', plan });
  const x = device.zeros([1, 1, 1, 1]);
  for (let stride = 1; stride <= 1025; stride++) conv2d(x, x, { stride });
  conv2d(x, x, { stride: 2 });
  expect(plan).toHaveBeenCalledTimes(1025);
  conv2d(x, x, { stride: 1 });
  expect(plan).toHaveBeenCalledTimes(1026);
});
