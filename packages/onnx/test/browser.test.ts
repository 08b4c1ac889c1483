import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { bundle, inChromium } from '../../../tools/conformance/src/chromium.js';
import { external, model, node } from './build.js';

test('a bundled model runs in Chromium, with external weights, a size from data and a signal', async (context) => {
  const bytes = model({
    inputs: { x: [1, 1, 'width'] },
    initializers: { w: external('w', [1, 1, 2], { location: 'w.bin' }) },
    nodes: [node('Conv', 'x w', 'edges'), node('NonZero', 'edges', 'y')],
  });
  const script = `
    import { createDevice } from '@visionops/core';
    import { loadOnnx } from '@visionops/onnx';

    const device = await createDevice();
    const externalData = () => new Response(Float32Array.of(-1, 1)).arrayBuffer();
    const model = await loadOnnx(device, Uint8Array.of(${bytes}).buffer, { externalData });
    const x = device.tensor([0, 0, 5, 5, 0], [1, 1, 5]);
    const { y } = await model.run({ x });
    const aborted = await model.run({ x }, { signal: AbortSignal.abort() }).catch(({ name }) => name);
    export default { places: Array.from(await y.read(), Number), aborted };`;
  const bundled = await bundle(script, fileURLToPath(new URL('..', import.meta.url)));
  expect(bundled).not.toMatch(/\beval\(|new Function\b/);
  expect(await inChromium(context, bundled)).toEqual({ places: [0, 0, 0, 0, 1, 3], aborted: 'AbortError' });
});
