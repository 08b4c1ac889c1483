/** The device contract: calls take effect in order, whatever is pooled, packed or cached underneath. */
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device, Tensor } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { ensure, expectClose, expectSameBits } from '../compare.js';
import { download, upload } from '../execute.js';
import { generate } from '../host.js';
import type { Check } from './check.js';

const IMAGE = [1, 32, 12, 12];
const FILTERS = [32, 32, 3, 3];

/** Tensors, each with the value that all its elements must hold. */
type Outcomes = [Tensor, number][];

type Constant = (shape: Shape, value: number) => Tensor<'float32'>;

/** Everything that `enqueue` does happens before the first read. */
function ordered(title: string, enqueue: (constant: Constant, device: Device) => Outcomes): Check {
  return {
    title,
    async run(device) {
      const before = device.memory().liveBytes;
      const constant: Constant = (shape, value) =>
        upload(
          device,
          generate({ shape, dtype: 'float32' }, () => value),
        ) as Tensor<'float32'>;
      const outcomes = device.scope(() => enqueue(constant, device));
      for (const [step, [tensor, value]] of outcomes.entries()) {
        expectClose(
          'conv2d',
          `outcome ${step}`,
          await download(tensor),
          generate(tensor, () => value),
        );
        tensor.dispose();
      }
      ensure(device.memory().liveBytes === before, 'tensors were left behind');
    },
  };
}

export const QUEUE_CHECKS: readonly Check[] = [
  ordered('a write reaches later calls only', (constant) => {
    const [x, weight] = [constant(IMAGE, 1), constant(FILTERS, 1)];
    const first = conv2d(x, weight);
    weight.reshape([-1]).write(new Float32Array(32 * 288).fill(2));
    const second = conv2d(x, weight);
    x.write(new Float32Array(32 * 144).fill(3));
    return [
      [first, 288],
      [second, 576],
      [conv2d(x, weight), 1728],
    ];
  }),
  ordered('a weight that was a gradient target is packed again', (constant) => {
    const [x, weight, other] = [constant(IMAGE, 1), constant(FILTERS, 1), constant(FILTERS, 0)];
    const first = conv2d(x, weight);
    conv2dBackward({ dy: constant(first.shape, 0.01), x, weight: other }, { weight: { add: weight } });
    return [
      [first, 288],
      [conv2d(x, weight), 576],
    ];
  }),
  ordered('one weight serves several shapes, layouts and operators', (constant, device) => {
    const x = constant([1, 2, 3, 3], 1);
    // Rows sum to 3 and -3, and both columns to 0.
    const weight = device.tensor([1, 2, -1, -2], [2, 2, 1, 1]);
    const sum = (y: Tensor<'float32'>): Tensor => conv2d(y, device.tensor([1, -1], [1, 2, 1, 1]));
    return [
      [sum(conv2d(x, weight)), 6],
      [sum(conv2d(x, weight, { weightLayout: 'IOHW' })), 0],
      [sum(conv2dTranspose(x, weight)), 0],
      [sum(conv2d(x, weight.reshape([2, 1, 1, 2]), { groups: 2 })), 6],
    ];
  }),
  ordered('buffers are reused in queue order', (constant, device) =>
    Array.from({ length: 12 }, (_, i): [Tensor, number] => [
      device.scope(() => conv2d(constant(IMAGE, i), constant(FILTERS, i + 1))),
      288 * i * (i + 1),
    ]),
  ),
  ordered('zeros are zeros in a reused buffer', (constant, device) => {
    constant(IMAGE, Number.NaN).dispose();
    return [[device.zeros(IMAGE), 0]];
  }),
  {
    title: 'a read or a copy sees the values as of its call, in every dtype',
    async run(device) {
      for (const dtype of ['float32', 'float64', 'float16', 'int8', 'int32', 'int64'] as const) {
        const values = generate({ shape: [1001], dtype }, (i) => (i % 200) - 100);
        const tensor = upload(device, values);
        const [read, copying] = [download(tensor), tensor.to(device)];
        tensor.write(generate(values, () => 1).data);
        tensor.dispose();
        expectSameBits('the read', await read, values);
        const copy = await copying;
        expectSameBits('the copy', await download(copy), values);
        copy.dispose();
      }
    },
  },
];
