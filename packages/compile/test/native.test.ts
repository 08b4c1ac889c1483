import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device } from '@visionops/core';
import { type Backend, backendOf, bufferOf, type Runner, type Sequence } from '@visionops/core/plugin';
import { cpuNative } from '@visionops/cpu-native';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { compile } from '../dist/index.js';
import { expectClose, noise, type Tensors, take } from './support.js';

let device: Device;

beforeEach(async () => {
  device = await createDevice(cpuNative({ threads: 1 }));
});
afterEach(() => device.close());

function chain(layers: number, channels: number, size: number) {
  const weight = noise(device, [channels, channels, 3, 3], { low: -0.1, high: 0.1 });
  const fn = ({ x }: Tensors) => {
    let y = x;
    for (let i = 0; i < layers; i++) y = conv2d(y, weight, { padding: 1, activation: 'sigmoid' });
    return { y };
  };
  return { fn, weight, x: noise(device, [2, channels, size, size]) };
}

test('a replay is one enqueue, and allocates only its result', async () => {
  const { fn, x } = chain(5, 8, 9);
  const backend = backendOf(device);
  const planSequence = vi.spyOn(backend as Required<Backend>, 'planSequence');
  const compiled = compile(fn);
  expectClose(await take(compiled({ x })), await take(fn({ x })), 1e-5);
  expect(planSequence).toHaveLastReturnedWith(expect.objectContaining({ run: expect.any(Function) }));
  const alloc = vi.spyOn(backend, 'alloc');
  compiled({ x });
  expect(alloc).toHaveBeenCalledOnce();
});

test('convolutions change the layout at the edges themselves', async () => {
  const { fn, x } = chain(3, 8, 9);
  const steps = await compile(fn).profile({ x });
  const shapes = [
    [2, 9, 9, 8],
    [2, 9, 9, 8],
    [2, 8, 9, 9],
  ];
  expect(steps).toMatchObject(shapes.map((shape) => ({ kernel: 'conv2d@1', shape })));
  for (const { milliseconds } of steps) expect(milliseconds).toBeGreaterThan(0);
});

test('replays in flight keep their own inputs and weights', async () => {
  const { fn, weight, x } = chain(4, 8, 9);
  const compiled = compile(fn);
  const pairs = [0.5, -1, 2].map((value) => {
    x.write(new Float32Array(2 * 8 * 81).fill(value));
    weight.write(new Float32Array(8 * 8 * 9).fill(value / 50));
    return [compiled({ x }), fn({ x })];
  });
  compiled.dispose();
  for (const [actual, expected] of pairs) expectClose(await take(actual), await take(expected), 1e-5);
});

test('a weight that is an activation is packed anew at each use, though it lies where the last one did', async () => {
  const x = noise(device, [12, 4, 4, 12], { low: -0.2, high: 0.2 });
  const square = ({ x }: Tensors) => {
    let y = x;
    for (let i = 0; i < 5; i++) y = conv2d(x, y, { padding: 'same', layout: 'NHWC', weightLayout: 'OHWI' });
    return { y };
  };
  expectClose(await take(compile(square)({ x })), await take(square({ x })), 1e-4);
});

test('a cancelled replay fails its results and nothing else', async () => {
  const { fn, x } = chain(1000, 32, 4);
  const compiled = compile(fn);
  // Left alone, this one would take many seconds, so it cannot end before it is cancelled.
  const large = device.zeros([2, 32, 256, 256]);
  const [first, second, third] = [compiled({ x }), compiled({ x }), compiled({ x: large })];
  compiled.cancel(third);
  await expect(third.y.read()).rejects.toMatchObject({
    code: 'DISPOSED',
    message: expect.stringContaining('cancelled'),
  });
  await device.idle();
  compiled.cancel(first);
  expect(await take(first)).toEqual(await take(second));
});

test('activations take little more than the two that are live', async () => {
  const { fn, x } = chain(12, 16, 256);
  await device.idle();
  const bytes = 2 * 16 * 256 * 256 * 4;
  compile(fn)({ x });
  await device.idle();
  // The input and the result are not among them.
  expect(device.memory().peakBytes - 2 * bytes).toBeLessThan(1.3 * 2 * bytes);
});

test('a registered kernel takes part, step by step', async () => {
  const { fn, x } = chain(3, 8, 9);
  const own = backendOf(device).kernelFor({ id: 'conv2d@1' });
  let runs = 0;
  const plan = (params, specs, backend) => {
    const run = own?.plan(params, specs, backend) as Runner;
    return (inputs, outputs) => {
      runs++;
      run(inputs, outputs);
    };
  };
  const expected = await take(fn({ x }));
  device.register({ op: 'conv2d@1', backend: 'cpu-native', plan });
  expectClose(await take(compile(fn)({ x })), expected, 1e-5);
  expect(runs).toBe(3);
});

test('the addon refuses a sequence that would leave its memory, or overwrite what it reads', () => {
  const { fn, x, weight } = chain(3, 8, 9);
  const backend = backendOf(device) as Required<Backend>;
  const planSequence = vi.spyOn(backend, 'planSequence');
  compile(fn)({ x });
  const [[sound]] = planSequence.mock.calls.slice(-1);
  const [first, second] = sound.temporaries;
  const faults: [Partial<Sequence>, string][] = [
    [{ arenaBytes: second.offset }, 'no place in the arena'],
    [{ temporaries: [first, { ...second, offset: second.offset + 4 }] }, 'no place in the arena'],
    [{ temporaries: [first, { ...second, offset: -256 }] }, 'out of range'],
    [{ temporaries: [first, { ...second, bytes: 4 }] }, 'too small'],
    [{ temporaries: [first, { ...second, offset: first.offset + 256 }] }, 'shares its buffer'],
    [{ temporaries: [first] }, 'unknown'],
    [{ steps: [{ ...sound.steps[0], outputs: {} }] }, 'too few'],
  ];
  for (const [fault, words] of faults)
    expect(() => backend.planSequence({ ...sound, ...fault })).toThrow(words);

  const replay = backend.planSequence(sound);
  const [input, weights] = [bufferOf(x), bufferOf(weight)];
  expect(() => replay?.run([input, weights])).toThrow('wrong number');
  expect(() => replay?.run([input, weights, input])).toThrow('shares its buffer');
  expect(() => replay?.run([input, weights, backend.alloc(4)])).toThrow('too small');
  expect(() => replay?.run([input, weights, 1e6])).toThrow('unknown');
});
