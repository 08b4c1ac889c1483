import { expect, test } from 'vitest';
import { disagreement } from '../src/agreement.js';
import { openDevice } from '../src/contenders/ours.js';
import { randomProblem, trainingRunner } from '../src/training/resnet.js';

test('a step of ResNet-18 lowers the loss, by as much in either layout, and leaves no tensor behind', async () => {
  const device = await openDevice(2);
  const problem = randomProblem(4, 64);
  // As torchvision counts them.
  expect(Object.values(problem.parameters).reduce((count, { data }) => count + data.length, 0)).toBe(
    11_689_512,
  );
  const results = [];
  for (const layout of ['NCHW', 'NHWC'] as const) {
    const runner = trainingRunner(device, { ...problem, layout, optimizer: 'SGD' });
    results.push(await runner.results());
    await runner.dispose();
  }
  const [first, second] = Object.values(results[0]).map(({ data }) => data[0]);
  expect(second).toBeLessThan(first);
  expect(disagreement(results[1], results[0])).toBeUndefined();
  expect(device.memory().tensors).toBe(0);
  await device.close();
});
