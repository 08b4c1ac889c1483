/** Nothing here forces a collection. */
import assert from 'node:assert/strict';
import { MiB, type Scenarios } from './scenario.js';

export const forgetting: Scenarios = {
  async 'tensors that are never disposed are reclaimed as the event loop turns'(device) {
    // Its first handle is forgotten too.
    const kept = device.tensor([7], [1]).reshape([1, 1]);
    // 1 GiB in all, behind handles too small to prompt a collection by themselves.
    for (let i = 0; i < 128; i++) {
      device.zeros([2 * MiB]);
      await device.idle();
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
    const { peakBytes } = device.memory();
    assert.ok(peakBytes < 512 * MiB, `the peak was ${peakBytes / MiB} MiB`);
    assert.deepEqual([...(await kept.read())], [7]);
  },
};
