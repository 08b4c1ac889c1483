import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CHECKS } from '@visionops/conformance/checks';
import { createDevice } from '@visionops/core';
import type { Kernel } from '@visionops/core/plugin';
import { blockShiftKernels } from 'block-shift';

// A call that is declined goes to the backend's own kernel, and passes. So note which kernels really ran.
const ran = new Set<string>();

function watched(kernel: Kernel): Kernel {
  return {
    ...kernel,
    plan(...call) {
      const run = kernel.plan(...call);
      if (typeof run !== 'function') return run;
      return (inputs, outputs) => {
        ran.add(kernel.op);
        run(inputs, outputs);
      };
    },
  };
}

const device = await createDevice();
device.register(...blockShiftKernels.map(watched));

for (const [section, checks] of Object.entries(CHECKS)) {
  for (const { title, run } of checks) {
    if (/^temporalShift(Backward)?:/.test(title))
      test(`${section}: ${title}`, () => run(device, { runs: 0.5, seed: 1, shrinkMilliseconds: 100 }));
  }
}

test('the checks reached both kernels', () => {
  assert.deepEqual(ran, new Set(['temporalShift@1', 'temporalShiftBackward@1']));
});
