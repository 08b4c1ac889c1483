import { createDevice } from '@visionops/core';
import { fromOnnx, fromTfjs, toOnnx, toTfjs } from '@visionops/io';
import * as ort from 'onnxruntime-common';
import { expect, test } from 'vitest';
import { contents, refusal, rejection } from './support.js';

const device = await createDevice();
const tfjs = (dtype: string, shape: number[], values: unknown) => ({
  dtype,
  shape,
  data: async () => values,
});

test.each(['float64', 'float32', 'float16', 'int64', 'int32', 'int8'] as const)(
  "%s goes to onnxruntime's Tensor and back",
  async (dtype) => {
    const x = device.tensor([1, -2, 3, 4, 5, 6], [2, 3], dtype);
    const theirs = new ort.Tensor(...(await toOnnx(x)));
    expect([theirs.type, theirs.dims]).toEqual([dtype, [2, 3]]);
    expect(await contents(fromOnnx(device, theirs))).toEqual(await contents(x));
  },
);

test("onnxruntime's other numbers are widened, or converted on request", async () => {
  const bytes = new ort.Tensor('uint8', Uint8Array.of(9, 255, 7).subarray(1), [2]);
  expect(await contents(fromOnnx(device, bytes))).toEqual(['int32', [2], [255, 7]]);
  expect(await contents(fromOnnx(device, bytes, { dtype: 'float32' }))).toEqual(['float32', [2], [255, 7]]);
  expect(await contents(fromOnnx(device, new ort.Tensor('bool', [true], [])))).toEqual(['int8', [], [1]]);
});

test.each([
  ['uint8', [255, 0], Int32Array, 'int32'],
  ['bool', [1, 0], Uint8Array, 'bool'],
] as const)(
  '%s goes to both libraries, and comes back with keepBytes',
  async (dtype, values, array, inTfjs) => {
    const x = device.tensor(values, [2], dtype);
    const theirs = new ort.Tensor(...(await toOnnx(x)));
    expect(theirs.type).toBe(dtype);
    expect(await contents(fromOnnx(device, theirs, { keepBytes: true }))).toEqual([dtype, [2], values]);
    expect(await toTfjs(x)).toEqual([array.from(values), [2], inTfjs]);
    const back = await fromTfjs(device, tfjs(inTfjs, [2], array.from(values)), { keepBytes: true });
    expect(await contents(back)).toEqual([inTfjs, [2], values]);
  },
);

test('an onnxruntime tensor on the GPU is taken after its getData()', async () => {
  const download = async () => Float32Array.of(5);
  const theirs = ort.Tensor.fromGpuBuffer({} as never, { dataType: 'float32', dims: [1], download });
  expect(refusal(() => fromOnnx(device, theirs))).toMatch(
    /^INVALID_ARGUMENT fromOnnx: .*on the GPU.*getData/,
  );
  await theirs.getData();
  expect(await contents(fromOnnx(device, theirs))).toEqual(['float32', [1], [5]]);
});

test.each<[RegExp, unknown]>([
  [/^DTYPE_MISMATCH .*unsupported dtype 'string'/, new ort.Tensor(['a'])],
  [
    /^DTYPE_MISMATCH .*must be Float32Array, got Int32Array/,
    { type: 'float32', dims: [1], data: Int32Array.of(1) },
  ],
  [/^SHAPE_MISMATCH /, { type: 'float32', dims: [2], data: Float32Array.of(1) }],
  [/^INVALID_ARGUMENT .*must be an onnxruntime tensor/, tfjs('float32', [1], Float32Array.of(1))],
])('fromOnnx refuses: %s', (message, source) => {
  expect(refusal(() => fromOnnx(device, source as never))).toMatch(message);
});

test.each([
  ['float32', Float32Array.of(0.5, 2), 'float32'],
  ['int32', Int32Array.of(-1, 2), 'int32'],
  ['bool', Uint8Array.of(1, 0), 'int8'],
])("TensorFlow.js's %s is taken", async (type, values, dtype) => {
  expect(await contents(await fromTfjs(device, tfjs(type, [1, 2], values)))).toEqual([
    dtype,
    [1, 2],
    [...values],
  ]);
});

test.each([
  ['float32', Float32Array.of(1, -2), 'float32'],
  ['float16', Float32Array.of(1, -2), 'float32'],
  ['int32', Int32Array.of(1, -2), 'int32'],
  ['int8', Int32Array.of(1, -2), 'int32'],
] as const)('%s goes to TensorFlow.js', async (dtype, values, type) => {
  expect(await toTfjs(device.tensor([1, -2], [2, 1], dtype))).toEqual([values, [2, 1], type]);
});

test('what TensorFlow.js and we do not share is refused', async () => {
  expect(await rejection(toTfjs(device.zeros([1], 'int64')))).toMatch(/^DTYPE_MISMATCH toTfjs: .*got int64/);
  const complex = tfjs('complex64', [1], new Float32Array(2));
  expect(await rejection(fromTfjs(device, complex))).toMatch(/^DTYPE_MISMATCH fromTfjs: .*'complex64'/);
  expect(await rejection(fromTfjs(device, new ort.Tensor([true]) as never))).toMatch(
    /a TensorFlow.js tensor/,
  );
});
