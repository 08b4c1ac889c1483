// What a user writes. The tests copy it into each project that they install, and compile or run it there.
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';

const device = await createDevice(cpuNative());
const x = device.tensor([1, 2, 3, 4, 5, 6, 7, 8, 9], [1, 1, 3, 3]);
const weight = device.tensor([1, 1, 1, 1], [1, 1, 2, 2]);
const y = conv2d(x, weight, { bias: device.tensor([-14], [1]), activation: 'relu' });
const gradients = conv2dBackward({ dy: y, x, weight }, { weight: 'new' });
const values: Float32Array = await y.read();
// @ts-expect-error: the types are real ones, and not `any`
const _wrong: Float64Array = values;

// A fault of the native code crosses the C++ library's unwinder, which a prebuilt binary links in its own way.
process.env.VISIONOPS_CPU_ISA = 'abacus';
const fault = await createDevice(cpuNative()).catch((error: Error) =>
  /asks for 'abacus'/.test(error.message),
);

console.log(JSON.stringify([device.backend, [...values], [...(await gradients.weight.read())], fault]));
