/** For a process, or a card, with far less than 2 GiB to give. */
import assert from 'node:assert/strict';
import { conv2d } from '@visionops/conv2d';
import type { Device, Tensor } from '@visionops/core';
import { holds, MiB, type Scenarios } from './scenario.js';

const PIXEL = [1, 1, 1, 1];
const EXHAUSTED = { code: 'OUT_OF_MEMORY' };

/** Makes tensors until memory runs out. */
async function fill(device: Device, make: () => Tensor) {
  const held: Tensor[] = [];
  await assert.rejects(async () => {
    while (device.memory().liveBytes < 2048 * MiB) {
      held.push(make());
      await device.idle();
    }
  }, EXHAUSTED);
  return held;
}

export const capped: Scenarios = {
  async 'a result that does not fit fails with what depends on it, and nothing else does'(device) {
    const [x, weight] = [device.tensor([2], PIXEL), device.tensor([3], PIXEL)];
    const before = conv2d(x, weight);
    const dependent = conv2d(conv2d(x, weight, { padding: 11_500 }), weight, { stride: 30_000 });
    const after = conv2d(before, weight);
    await assert.rejects(dependent.read(), EXHAUSTED);
    await holds(before, [6]);
    await holds(after, [18]);
  },

  async 'when tensors fill the memory the process lives on, and disposing of them makes room'(device) {
    const x = device.tensor([2], PIXEL);
    for (const values of [new Float32Array(MiB / 8), new Float32Array(2 * MiB)]) {
      const held = await fill(device, () => device.tensor(values, [values.length]));
      // A server goes on making objects meanwhile.
      assert.equal(Array.from({ length: 100_000 }, (_, i) => ({ i })).length, 100_000);
      for (const tensor of held) tensor.dispose();
      await device.idle();
      assert.ok(device.memory().cachedBytes <= 64 * MiB);
      await holds(conv2d(x, x), [4]);
      using large = device.zeros([16 * MiB]);
      assert.equal((await large.read()).length, 16 * MiB);
    }
    for (const tensor of await fill(device, () => device.zeros([MiB / 64]))) tensor.dispose();
    await holds(conv2d(x, x), [4]);
  },
};
