/** ROI bins are the CPU's to the pixel, although WGSL's division is not exact. */
import { expect } from 'vitest';
import { generate, host } from '../../../tools/conformance/src/host.js';
import { Random } from '../../../tools/conformance/src/random.js';
import { expectAsReference, intercept, test } from './support.js';

const WIDTH = 1024;

/** A rising and a falling channel, so that the maxima are a bin's last and first pixel. */
const RAMPS = generate({ shape: [1, 2, 1, WIDTH], dtype: 'float32' }, (i) => (i < WIDTH ? i : -i));

async function expectExactBins(device) {
  const random = new Random(1);
  for (const bins of [1, 2, 3, 5, 6, 7, 11, 13, 14, 28, 49]) {
    const within = Array.from({ length: WIDTH }, (_, end) => [0, end]);
    // Boxes up to the largest allowed, each with one of its edges inside the image.
    const beyond = Array.from({ length: WIDTH }, () => {
      const size = Math.round(2 ** random.between(10, 25));
      const start = WIDTH / 2 - Math.round((size * random.below(bins + 1)) / bins);
      return [start, start + size];
    });
    const corners = [...within, ...beyond].flatMap(([start, end]) => [0, start, 0, end, 0]);
    await expectAsReference(device, {
      name: 'roiPoolWithArgmax',
      inputs: { x: RAMPS, rois: host([2 * WIDTH, 5], 'float32', corners) },
      options: { outputSize: [1, bins] },
    });
  }
}

test('every box size gives the bins of the reference', ({ device }) => expectExactBins(device));

test.for([-3, 3])('and does so when division is off by %i places', async (places, { gpu, device }) => {
  const exact = /1 ?\/ ?f32\(divisor\)/;
  let changed = 0;
  intercept(gpu, 'createShaderModule', (create, { code }) => {
    changed += Number(exact.test(code));
    return create({ code: code.replace(exact, `bitcast<f32>(bitcast<i32>($&) + ${places})`) });
  });
  await expectExactBins(device);
  expect(changed).toBe(1);
});
