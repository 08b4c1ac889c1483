import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { floats, model, node } from '../../../packages/onnx/test/build.js';
import { run } from './support.js';

/** From pixels to a score, by an ONNX file, and again after one step of training. */
export async function expectModelToRun(project: string, scope: string) {
  const nodes = [
    node('Conv', 'x w', 'sum'),
    node('Relu', 'sum', 'map'),
    node('GlobalAveragePool', 'map', 'y'),
  ];
  const initializers = { w: floats([1, 2, 4], [1, 3, 1, 1]) };
  writeFileSync(join(project, 'net.onnx'), model({ inputs: { x: [1, 3, 2, 2] }, initializers, nodes }));
  const script = `
    import { readFile } from 'node:fs/promises';
    import { vjp } from '${scope}/autograd';
    import { createDevice } from '${scope}/core';
    import { cpuNative } from '${scope}/cpu-native';
    import { fromPixels } from '${scope}/io';
    import { loadOnnx, parametersOf } from '${scope}/onnx';
    import { mseLoss, sgd } from '${scope}/train';

    const device = await createDevice(cpuNative());
    const model = await loadOnnx(device, await readFile('net.onnx'));
    const x = fromPixels(device, { data: new Uint8Array(48).fill(255), width: 4, height: 4 }, { size: 2 });
    const score = async () => (await (await model.run({ x })).y.read())[0];
    const before = await score();
    const parameters = parametersOf(model);
    const loss = (weights) => mseLoss(model.apply({ x }, weights).y, device.zeros([1, 1, 1, 1]));
    sgd(parameters, { lr: 1 / 14 }).step(vjp(loss, parameters).pull(1));
    console.log(JSON.stringify([before, await score()]));`;
  const { stdout } = await run(project, process.execPath, ['--input-type=module', '-e', script]);
  expect(JSON.parse(stdout)).toEqual([expect.closeTo(7, 4), expect.closeTo(4, 4)]);
}
