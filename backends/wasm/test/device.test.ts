import { Worker } from 'node:worker_threads';
import { compile } from '@visionops/compile';
import { conv2d } from '@visionops/conv2d';
import type { Device, Tensor } from '@visionops/core';
import { backendOf, bufferOf, type Runner } from '@visionops/core/plugin';
import { expect, onTestFinished, test, vi } from 'vitest';
import { wasm } from '../dist/index.js';
import { MiB, open, skipWithoutBinaries, waves } from './support.js';

skipWithoutBinaries();

const coded = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });

function chain(device: Device, layers: number, size: number) {
  const weight = waves(device, 16, 16, 3, 3);
  const fn = ({ x }: Record<string, Tensor<'float32'>>) => {
    let y = x;
    for (let i = 0; i < layers; i++) y = conv2d(y, weight, { padding: 1, activation: 'sigmoid' });
    return { y };
  };
  return { fn, weight, x: waves(device, 1, 16, size, size) };
}

/** The kinds of the commands in each message that goes to a worker from now on. */
function watchMessages() {
  const post = vi.spyOn(Worker.prototype, 'postMessage');
  onTestFinished(() => post.mockRestore());
  return () => post.mock.calls.map(([commands]) => commands.map(([kind]) => kind));
}

test('info says what runs, and where', async () => {
  expect((await open(3)).info).toEqual({
    isa: expect.stringMatching(/^(relaxed-)?simd$/),
    runsOn: 'workers',
    threads: 3,
    memoryLimit: 4096 * MiB,
  });
});

test.for([0, 1.5, 65, '2'])('threads cannot be %o', (threads) => {
  expect(() => wasm({ threads } as object)).toThrow(coded('INVALID_OPTION', 'threads'));
});

test("a read gives the worker's own copy, or fills the caller's array", async () => {
  const x = (await open()).tensor([1, 2, 3], [3], 'int32');
  // The first message makes Node copy bytes of its own.
  await x.read();
  const copies = vi.spyOn(Uint8Array.prototype, 'set');
  onTestFinished(() => copies.mockRestore());
  expect(await x.read()).toEqual(Int32Array.of(1, 2, 3));
  expect(copies).not.toHaveBeenCalled();
  const into = new Int32Array(3);
  expect(await x.read(into)).toBe(into);
  expect([copies.mock.calls.length, ...into]).toEqual([1, 1, 2, 3]);
});

test('float64 is declined, and a tensor past 2 GiB is refused at once', async () => {
  const device = await open(1);
  const x = device.tensor([1.5], [1, 1, 1, 1], 'float64');
  expect(() => conv2d(x, x)).toThrow(coded('NO_KERNEL', 'float64'));
  expect(await x.read()).toEqual(Float64Array.of(1.5));
  expect(() => device.zeros([512 * MiB])).toThrow(coded('OUT_OF_MEMORY', '2 GiB'));
});

test('a misstated call is refused, any number of times, and so is a buffer that is too small', async () => {
  const device = await open(1);
  const backend = backendOf(device);
  const spec = { dtype: 'float32', shape: [4], accumulate: false } as const;
  const plan = (x: object) =>
    backend
      .kernelFor({ id: 'scan@1' })
      ?.plan({ axis: 0 }, { inputs: { x: { ...spec, ...x } }, outputs: { y: spec } }, backend);
  // More than the stack would hold, if each left its frames on it.
  for (let i = 0; i < 3000; i++) expect(() => plan({ strides: [-1] })).toThrow('begins before its buffer');
  const [x, y] = [device.zeros([4]), device.zeros([3])];
  (plan({}) as Runner)({ x: bufferOf(x) }, { y: bufferOf(y) });
  await expect(y.read()).rejects.toEqual(coded('INVALID_ARGUMENT', 'too small'));
  expect(await x.read()).toEqual(new Float32Array(4));
});

test('calls in one turn are one message, and a compiled function is one command', async () => {
  const device = await open();
  const { fn, x } = chain(device, 5, 9);
  const compiled = compile(fn);
  const expected = await compiled({ x }).y.read();
  const messages = watchMessages();
  expect(await compiled({ x }).y.read()).toEqual(expected);
  expect(messages()).toEqual([['alloc', 'replay'], ['read']]);
  const plain = await fn({ x }).y.read();
  expect(messages()).toHaveLength(3);
  expect(Math.max(...plain.map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(1e-5);
  const steps = await compiled.profile({ x });
  expect(steps.map(({ milliseconds }) => milliseconds > 0)).toEqual(Array(5).fill(true));
});

test('a cancelled call fails its results, and the device goes on', async () => {
  const device = await open();
  const { fn, x } = chain(device, 400, 128);
  const compiled = compile(fn);
  const results = compiled({ x });
  compiled.cancel(results);
  await expect(results.y.read()).rejects.toEqual(coded('DISPOSED', 'cancelled'));
  await device.idle();
  expect(await x.read()).toHaveLength(16 * 128 * 128);
});

test('a weight stays packed until it is written to', async () => {
  const device = await open(1);
  const [x, weight] = [waves(device, 1, 512, 2, 2), waves(device, 512, 512, 1, 1)];
  const heldAfter = async (work: () => unknown) => {
    device.scope(() => void work());
    await device.idle();
    const { peakBytes, cachedBytes } = device.memory();
    return Math.round((peakBytes - cachedBytes) / MiB);
  };
  expect(await heldAfter(() => [conv2d(x, weight), conv2d(x, weight)])).toBe(2);
  expect(await heldAfter(() => weight.write(new Float32Array(512 * 512)))).toBe(1);
  expect(new Set(await conv2d(x, weight).read())).toEqual(new Set([0]));
});

test('threads meet memory that has just grown, and give the same bits as one', async () => {
  const results = [await open(1), await open(3)].map(async (device) => {
    const weight = waves(device, 8, 8, 3, 3);
    const ys = [64, 256, 384, 512].map((size) =>
      conv2d(device.zeros([1, 8, size, size]), weight, { stride: 2 }),
    );
    ys.push(conv2d(waves(device, 1, 8, 100, 100), weight));
    return Buffer.concat(await Promise.all(ys.map(async (y) => new Uint8Array((await y.read()).buffer))));
  });
  const [one, three] = await Promise.all(results);
  expect(one.equals(three)).toBe(true);
});

test('a chain of convolutions gives the bits of its stages', async () => {
  const device = await open();
  const [pointwise, depthwise] = [waves(device, 22, 3, 1, 1), waves(device, 22, 1, 3, 3)];
  const block = ({ x }) => ({
    y: conv2d(conv2d(x, pointwise, { activation: 'silu' }), depthwise, { groups: 22, padding: 1, stride: 2 }),
  });
  const x = waves(device, 1, 3, 90, 131);
  const compiled = compile(block);
  expect(await compiled.profile({ x })).toMatchObject([{ kernel: 'conv2dChain@1' }]);
  expect(await compiled({ x }).y.read()).toEqual(await block({ x }).y.read());
});
