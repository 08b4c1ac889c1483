import { createDevice, toFloat16 } from '@visionops/core';
import { loadNpy, saveNpy } from '@visionops/io';
import { expect, test } from 'vitest';
import { contents, fixture, npy, refusal, rejection } from './support.js';

const device = await createDevice();
const file = (name: string) => fixture(`npy/${name}.npy`);
const dict = (descr: string, shape: string) =>
  `{'descr': '${descr}', 'fortran_order': False, 'shape': ${shape}, }`;
const RAMP = Array.from({ length: 24 }, (_, i) => i);

test.each([
  ...['float64', 'float32', 'float16', 'int64', 'int32', 'int8'].map((dtype) => [dtype, dtype]),
  ['int16', 'int32'],
  ['uint32', 'int64'],
  ['uint16', 'int32'],
  ['uint8', 'int32'],
  ['fortran', 'float32'],
  ['big-endian', 'float16'],
  ['big-endian-fortran', 'int64'],
  ['version-2', 'float32'],
  ['version-3', 'float32'],
])("NumPy's %s ramp loads as %s, unaligned too, and its bytes stay as they were", async (name, dtype) => {
  const ramp = dtype === 'int64' ? RAMP.map(BigInt) : dtype === 'float16' ? [...toFloat16(RAMP)] : RAMP;
  const unaligned = Buffer.concat([Buffer.of(0), file(name)]).subarray(1);
  expect(await contents(loadNpy(device, new Uint8Array(file(name)).buffer))).toEqual([
    dtype,
    [2, 3, 4],
    ramp,
  ]);
  expect(await contents(loadNpy(device, unaligned, { dtype: 'float64' }))).toEqual([
    'float64',
    [2, 3, 4],
    RAMP,
  ]);
  expect(unaligned).toEqual(file(name));
});

test.each([
  ['scalar', 'float32', [], [2.5]],
  ['vector', 'float32', [2], [1, 2]],
  ['empty', 'float32', [2, 0, 3], []],
  ['bool', 'int8', [2], [1, 0]],
])("NumPy's %s array loads", async (name, ...expected) => {
  expect(await contents(loadNpy(device, file(name)))).toEqual(expected);
});

test.each(['float64', 'float32', 'float16', 'int64', 'int32', 'int8', 'scalar', 'vector', 'empty'])(
  '%s is saved byte for byte as NumPy saved it',
  async (name) => {
    expect(Buffer.from(await saveNpy(loadNpy(device, file(name))))).toEqual(file(name));
  },
);

test.each(['uint8', 'bool'])(
  'with keepBytes %s loads as itself, and is saved as NumPy saved it',
  async (name) => {
    const tensor = loadNpy(device, file(name), { keepBytes: true });
    expect(tensor.dtype).toBe(name);
    expect(Buffer.from(await saveNpy(tensor))).toEqual(file(name));
    expect(loadNpy(device, file(name), { keepBytes: true, dtype: 'float32' }).dtype).toBe('float32');
  },
);

test('any byte but 0 is true', async () => {
  const flags = npy(dict('|b1', '(3,)'), Uint8Array.of(0, 1, 255));
  expect(await contents(loadNpy(device, flags, { keepBytes: true }))).toEqual(['bool', [3], [0, 1, 1]]);
});

test('a header of more than 255 bytes is saved', async () => {
  const shape = Array(64).fill(0).fill(2e9, 1);
  expect(loadNpy(device, await saveNpy(device.zeros(shape))).shape).toEqual(shape);
});

test.each([
  "{'descr': '<f4', 'fortran_order': False, 'shape': (1L, 2L), }\n",
  '{"shape":(1,2,),"fortran_order":True,"descr":"=f4"}',
  "{ 'descr' : 'f4' , 'fortran_order' : False , 'shape' : ( 1 , 2 ) }  \n",
])('the header of another writer loads: %s', async (header) => {
  expect(await contents(loadNpy(device, npy(header, Float32Array.of(1, 2))))).toEqual([
    'float32',
    [1, 2],
    [1, 2],
  ]);
});

test.each<[RegExp, Buffer]>([
  [/^DTYPE_MISMATCH loadNpy: .*object array, which is a pickle/, file('object')],
  [/^DTYPE_MISMATCH .*structured array/, file('structured')],
  [/^DTYPE_MISMATCH .*'<c8' \(complex numbers\)/, file('complex')],
  [/^DTYPE_MISMATCH .*'<U1' \(strings\)/, file('strings')],
  [/^DTYPE_MISMATCH .*bfloat16/, npy(dict('<V2', '(1,)'), 2)],
  [/^DTYPE_MISMATCH .*'<u8'/, npy(dict('<u8', '(1,)'), 8)],
  [/truncated.*the version needs/, file('float32').subarray(0, 7)],
  [/truncated.*the header needs 128 bytes, got 60/, file('float32').subarray(0, 60)],
  [/truncated.*the data needs 224 bytes, got 223/, file('float32').subarray(0, -1)],
  [/the data needs 4\d{18} bytes/, npy(dict('<f4', '(1000000000, 1000000000)'), 4)],
  [/header accounts for/, npy(dict('<f4', '(1,)'), 8)],
  [/several arrays/, Buffer.concat([file('scalar'), file('vector')])],
  [/unknown .npy version 4.0/, file('float32').fill(4, 6, 7)],
  [/^TOO_LARGE .*the limit is 10000/, npy(dict('<f4', '()').padEnd(10_001), 4)],
  [/^TOO_LARGE .*would be \[0, 4294967296\]/, npy(dict('<f4', '(0, 4294967296)'))],
  [/shape must be.*'\(-1,\)'/, npy(dict('<f4', '(-1,)'), 4)],
  [/shape must be/, npy(dict('<f4', '(1,,1)'), 4)],
  [/must be a dict/, npy("{'descr': '<f4', 'shape': ()}", 4)],
  [/must be a dict/, npy(dict('<f4', "(), 'shape': (1,)"), 4)],
  [/must be a dict/, npy(dict('<f4', '(), open(1)'), 4)],
])('refused before anything is allocated: %s', async (message, bytes) => {
  const fresh = await createDevice();
  expect(refusal(() => loadNpy(fresh, bytes))).toMatch(message);
  expect(fresh.memory().peakBytes).toBe(0);
});

test('only a tensor is saved', async () => {
  expect(await rejection(saveNpy([1] as never))).toBe(
    'INVALID_ARGUMENT saveNpy: tensor must be a visionops tensor, got Array',
  );
});
