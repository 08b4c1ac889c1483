import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import { createDevice, OpError, reference } from '@visionops/core';
import { inspectSafetensors, loadSafetensors, saveSafetensors } from '@visionops/io';
import { describe, expect, test } from 'vitest';
import { contents, fixture, refusal, rejection, safetensors } from './support.js';

const device = await createDevice();
const native = fixture('native.safetensors');
const ODD_NAME = 'é "<b>" \\ {🙂}:\n';
const floats = (smallest: number, largest: number) => [-0, 1.5, smallest, largest, -Infinity, NaN];
const tooManyNames = Object.fromEntries(Array.from({ length: 100_001 }, (_, i) => [i, '']));
const f32 = (shape: unknown, ...data_offsets: unknown[]) => ({ dtype: 'F32', shape, data_offsets });

describe("PyTorch's files", () => {
  test.each([
    ['native', 'float64', 'float64', [6], floats(Number.MIN_VALUE, Number.MAX_VALUE)],
    ['native', 'float32', 'float32', [6], floats(2 ** -149, 2 ** 128 - 2 ** 104)],
    ['native', 'float16', 'float16', [6], [0x8000, 0x3e00, 1, 0x7bff, 0xfc00, 0x7e00]],
    ['native', 'int64', 'int64', [3], [-(2n ** 63n), 1n, 2n ** 63n - 1n]],
    ['native', 'int32', 'int32', [3], [-(2 ** 31), 1, 2 ** 31 - 1]],
    ['native', 'int8', 'int8', [3], [-128, 1, 127]],
    ['native', 'scalar', 'int64', [], [7n]],
    ['native', 'empty', 'float32', [2, 0, 3], []],
    ['native', '__proto__', 'float32', [1, 1], [0]],
    ['native', 'constructor', 'float32', [1, 1], [1]],
    ['native', ODD_NAME, 'float32', [1, 1], [4]],
    ['widened', 'bfloat16', 'float32', [6], floats(2 ** -133, 2 ** 128 - 2 ** 120)],
    ['widened', 'uint32', 'int64', [3], [0n, 1n, 2n ** 32n - 1n]],
    ['widened', 'int16', 'int32', [3], [-32768, 1, 32767]],
    ['widened', 'uint16', 'int32', [3], [0, 1, 65535]],
    ['widened', 'uint8', 'int32', [3], [0, 1, 255]],
    ['widened', 'bool', 'int8', [2], [1, 0]],
    ['batch-norm', 'plain.1.num_batches_tracked', 'int64', [], [3n]],
  ])('%s: %j loads exactly, as %s', async (file, name, ...expected) => {
    expect(await contents(loadSafetensors(device, fixture(`${file}.safetensors`))[name])).toEqual(expected);
  });

  test('a name that the file lacks is undefined, whatever objects inherit', () => {
    const file = fixture('widened.safetensors');
    const { tensors, metadata } = inspectSafetensors(file);
    for (const record of [loadSafetensors(device, file), tensors, metadata]) {
      expect(Object.getPrototypeOf(record)).toBe(null);
    }
  });

  test('are inspected without loading, unsupported dtypes too', () => {
    expect(inspectSafetensors(native).metadata).toEqual({ note: 'naïve\n' });
    expect(inspectSafetensors(fixture('unsupported.safetensors'))).toEqual({
      metadata: {},
      tensors: {
        float8_e4m3fn: { dtype: 'F8_E4M3', shape: [2] },
        uint64: { dtype: 'U64', shape: [2] },
        complex64: { dtype: 'C64', shape: [2] },
        'module.weight': { dtype: 'F32', shape: [1] },
      },
    });
  });

  test.each(['native', 'batch-norm'])('%s is saved byte for byte as safetensors saved it', async (name) => {
    const file = fixture(`${name}.safetensors`);
    const metadata = name === 'native' ? inspectSafetensors(file).metadata : undefined;
    const reversed = Object.entries(loadSafetensors(device, file)).reverse();
    expect(Buffer.from(await saveSafetensors(Object.fromEntries(reversed), { metadata }))).toEqual(file);
  });
});

describe('bytes', () => {
  const copyAt = (buffer: ArrayBufferLike, offset: number) => {
    new Uint8Array(buffer).set(native, offset);
    return new Uint8Array(buffer, offset, native.length);
  };
  const padded = () => new ArrayBuffer(native.length + 16);

  test.each([
    ['an ArrayBuffer', new Uint8Array(native).buffer],
    ['an unaligned Uint8Array', copyAt(padded(), 3)],
    ['an unaligned Buffer inside a pool', Buffer.from(copyAt(padded(), 5).buffer, 5, native.length)],
    ['a DataView', new DataView(copyAt(padded(), 8).buffer, 8, native.length)],
    ['shared memory', copyAt(new SharedArrayBuffer(native.length), 0).buffer],
    ["another realm's ArrayBuffer", copyAt(runInNewContext(`new ArrayBuffer(${native.length})`), 0).buffer],
  ])('may be %s', async (_, bytes) => {
    const saved = await saveSafetensors(loadSafetensors(device, bytes), { metadata: { note: 'naïve\n' } });
    expect(Buffer.from(saved)).toEqual(native);
  });

  test("may have an unpadded header, in another order than the data's, and null metadata", async () => {
    const header = { b: f32([1], 4, 8), __metadata__: null, nothing: f32([0], 4, 4), a: f32([], 0, 4) };
    const { a, b } = loadSafetensors(device, safetensors(header, Float32Array.of(1, 2)));
    expect([...(await a.read()), ...(await b.read())]).toEqual([1, 2]);
  });

  test.each([0x280, 0x8b1f, 0x213c, 0x227b])(
    'may start like another format, with a header of %i bytes',
    (length) => {
      const file = safetensors(JSON.stringify({ a: f32([1], 0, 4) }).padEnd(length), 4);
      expect(Object.keys(loadSafetensors(device, file))).toEqual(['a']);
    },
  );
});

describe('options', () => {
  const unsupported = fixture('unsupported.safetensors');

  test('only loads what it names or passes, and nothing else', () => {
    const before = device.memory().tensors;
    const named = loadSafetensors(device, unsupported, { only: ['module.weight', 'module.weight'] });
    const tested = loadSafetensors(device, unsupported, { only: (name) => name.startsWith('module.') });
    expect([Object.keys(named), Object.keys(tested)]).toEqual([['module.weight'], ['module.weight']]);
    expect(device.memory().tensors).toBe(before + 2);
  });

  test('dtype converts floats and integers', async () => {
    const { float16, scalar, float64 } = loadSafetensors(device, native, { dtype: 'float32' });
    expect(await contents(float16)).toEqual(['float32', [6], floats(2 ** -24, 65504)]);
    expect(await contents(float64)).toEqual(['float32', [6], floats(0, Infinity)]);
    expect(await contents(scalar)).toEqual(['float32', [], [7]]);
    const { uint8, bfloat16 } = loadSafetensors(device, fixture('widened.safetensors'), { dtype: 'float16' });
    expect(await contents(uint8)).toEqual(['float16', [3], [0, 0x3c00, 0x5bf8]]);
    expect(await contents(bfloat16)).toEqual(['float16', [6], [0x8000, 0x3e00, 0, 0x7c00, 0xfc00, 0x7e00]]);
  });

  test.each([
    [
      { only: ['float8_e4m3fn'] },
      /^DTYPE_MISMATCH .*'float8_e4m3fn' has the unsupported dtype 'F8_E4M3'.*'only'/,
    ],
    [{ only: ['weight'] }, /^INVALID_ARGUMENT .*no tensor 'weight'; did you mean 'module.weight'/],
    [{ only: ['toString'] }, /^INVALID_ARGUMENT .*no tensor 'toString'/],
    [{ only: 'weight' }, /^INVALID_OPTION .*only must be an array of names/],
    [{ dtype: 'int32' }, /^INVALID_OPTION .*dtype must be 'float32'/],
    [{ dtypes: 'float32' }, /^INVALID_OPTION .*did you mean 'dtype'/],
  ])('%j is refused', (options, message) => {
    expect(refusal(() => loadSafetensors(device, unsupported, options as never))).toMatch(message);
  });
});

describe('a bad header is refused before anything is allocated', () => {
  const one = JSON.stringify(f32([1], 0, 4));
  const claiming = (length: bigint) =>
    Buffer.concat([Buffer.from(BigUint64Array.of(length).buffer), Buffer.from('{}')]);

  test.each<[RegExp, Buffer]>([
    [/truncated to 5 bytes/, native.subarray(0, 5)],
    [/truncated.*the header needs \d+ bytes, got 100/, native.subarray(0, 100)],
    [/truncated.*the data needs/, native.subarray(0, -1)],
    [/header accounts for \d+ bytes, but the file has/, Buffer.concat([native, Buffer.of(10)])],
    [/the header needs 4000000008 bytes, got 10/, claiming(4_000_000_000n)],
    [/its header claims 1844\d+ bytes/, claiming(2n ** 64n - 1n)],
    [/^TOO_LARGE .*the limit is 16777216/, safetensors('{}'.padEnd(2 ** 24 + 1))],
    [/no JSON header/, safetensors('[]')],
    [/not JSON/, safetensors('{"a":')],
    [/not JSON in UTF-8/, safetensors(Buffer.from('{"\xff":1}', 'latin1'))],
    [/duplicate name, 'a'/, safetensors(`{"a":${one},"\\u0061" :${one}}`, 4)],
    [/duplicate name, 'dtype'/, safetensors(`{"a":{"dtype":"I32",${one.slice(1)}}`, 4)],
    [/not JSON/, safetensors('{"a')],
    [/not JSON/, safetensors('{:1}')],
    [/nests too deeply/, safetensors(`{"a":${'['.repeat(9999)}`)],
    [/nests too deeply/, safetensors('{"a":[{}]}')],
    [/^TOO_LARGE .*more than 100000 names/, safetensors(tooManyNames)],
    [/nests too deeply/, safetensors(`${'{"a":'.repeat(9999)}1${'}'.repeat(9999)}`)],
    [/__metadata__ must map names to strings/, safetensors({ __metadata__: { epoch: 3 } })],
    [/'a' has no dtype/, safetensors({ a: null })],
    [/'a' needs a shape/, safetensors({ a: f32([-1], 0, 4) }, 4)],
    [/'a' needs a shape/, safetensors({ a: f32([0.5, 2], 0, 4) }, 4)],
    [/'a' needs a shape of at most 64/, safetensors({ a: f32(Array(65).fill(1), 0, 4) }, 4)],
    [/'a' needs data_offsets/, safetensors({ a: f32([1], 4, 0) }, 4)],
    [/'a' needs data_offsets/, safetensors({ a: f32([1], '0', '4') }, 4)],
    [
      /'a' is F32 \[1000000000\], which is 4000000000 bytes, but.* span 4/,
      safetensors({ a: f32([1e9], 0, 4) }, 4),
    ],
    [/the data needs 4\d{9} bytes/, safetensors({ a: f32([1e9], 0, 4e9) }, 4)],
    [/'a' and 'b' overlap/, safetensors({ a: f32([2], 0, 8), b: f32([1], 4, 8) }, 8)],
    [/gap of 4 bytes before 'a'/, safetensors({ a: f32([1], 4, 8) }, 8)],
    [
      /^TOO_LARGE .*'b' would be \[0, 1099511627776\]/,
      safetensors({ a: f32([1], 0, 4), b: f32([0, 2 ** 40], 4, 4) }, 4),
    ],
    [/^DTYPE_MISMATCH .*'constructor'/, safetensors({ a: { ...f32([1], 0, 4), dtype: 'constructor' } }, 4)],
    [/tensor '\ufffd\[2Jx{116}\.\.\.' has no dtype/, safetensors({ [`\x1b[2J${'x'.repeat(999)}`]: 1 })],
  ])('%s', async (message, file) => {
    const fresh = await createDevice();
    expect(refusal(() => loadSafetensors(fresh, file))).toMatch(message);
    expect(fresh.memory().peakBytes).toBe(0);
  });
});

test('a load that runs out of memory leaves no tensor behind', async () => {
  const backend = await reference().start();
  const alloc = backend.alloc.bind(backend);
  let left = 3;
  backend.alloc = (bytes) => {
    if (left-- === 0) throw new OpError('OUT_OF_MEMORY', 'full');
    return alloc(bytes);
  };
  const small = await createDevice({ abi: 1, name: 'small', start: async () => backend });
  expect(refusal(() => loadSafetensors(small, native))).toMatch(/^OUT_OF_MEMORY loadSafetensors: /);
  expect(small.memory()).toMatchObject({ tensors: 0, liveBytes: 0 });
});

test('converting to and from int64 needs no heap for the elements', () => {
  const script = `
    import { createDevice } from '@visionops/core';
    import { fromOnnx } from '@visionops/io';

    const [device, dims] = [await createDevice(), [2 ** 21]];
    const wide = await fromOnnx(device, { type: 'uint32', dims, data: new Uint32Array(dims[0]).fill(4e9) }).read();
    const floats = await fromOnnx(device, { type: 'int64', dims, data: wide }, { dtype: 'float32' }).read();
    process.stdout.write(String(floats.at(-1)));`;
  const flags = ['--max-old-space-size=24', '--input-type=module'];
  const cwd = new URL('.', import.meta.url);
  expect(execFileSync(process.execPath, flags, { input: script, cwd, encoding: 'utf8' })).toBe('4000000000');
});

describe('saving', () => {
  const x = device.tensor([1], [1]);

  test('keeps the values as of the call', async () => {
    const [a, b] = [device.tensor([1], [1]), device.tensor([2], [1])];
    const saved = saveSafetensors({ a, b, tied: b });
    b.write([3]);
    a.dispose();
    const tensors = Object.values(loadSafetensors(device, await saved));
    expect(await Promise.all(tensors.map(async (tensor) => (await tensor.read())[0]))).toEqual([1, 2, 2]);
  });

  test('nothing gives a file of nothing', async () => {
    expect(loadSafetensors(device, await saveSafetensors({}))).toEqual({});
  });

  const disposed = device.zeros([1]);
  disposed.dispose();
  test.each<[RegExp, unknown, unknown?]>([
    [/^INVALID_ARGUMENT saveSafetensors: tensors must be an object.*got Map/, new Map([['x', x]])],
    [/'y' must be a visionops tensor, got Float32Array/, { x, y: new Float32Array(1) }],
    [/a name must be .*got '__metadata__'/, { __metadata__: x }],
    [/a name must be well-formed/, { '\ud800': x }],
    [/^TOO_LARGE .*64 dimensions/, { x: x.reshape(Array(65).fill(1)) }],
    [/^DISPOSED saveSafetensors: /, { x, y: disposed }],
    [
      /^INVALID_OPTION .*metadata must be an object of well-formed strings/,
      { x },
      { metadata: { epoch: 3 } },
    ],
    [/^TOO_LARGE .*more than 100000 names/, { x }, { metadata: tooManyNames }],
    [/^TOO_LARGE .*the header has \d+ bytes/, { x }, { metadata: { note: ' '.repeat(2 ** 24) } }],
  ])('refuses: %s', async (message, tensors, options) => {
    expect(await rejection(saveSafetensors(tensors as never, options as never))).toMatch(message);
  });
});

test('with keepBytes uint8 and bool load as themselves, and are saved so', async () => {
  const options = { only: ['uint8', 'bool', 'int16'], keepBytes: true };
  const saved = await saveSafetensors(loadSafetensors(device, fixture('widened.safetensors'), options));
  expect(Object.values(inspectSafetensors(saved).tensors).map(({ dtype }) => dtype)).toEqual([
    'I32',
    'U8',
    'BOOL',
  ]);
  const { uint8, bool } = loadSafetensors(device, saved, options);
  expect(await contents(uint8)).toEqual(['uint8', [3], [0, 1, 255]]);
  expect(await contents(bool)).toEqual(['bool', [2], [1, 0]]);
});
