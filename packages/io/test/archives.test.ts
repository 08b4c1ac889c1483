import { createDevice } from '@visionops/core';
import { loadNpz, loadShardedSafetensors } from '@visionops/io';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { contents, fixture, rejection } from './support.js';

const device = await createDevice();
const count = (length: number) => Array.from({ length }, (_, i) => i);

async function all(loading: Promise<object>) {
  const tensors = Object.entries(await loading);
  return Object.fromEntries(await Promise.all(tensors.map(async ([name, x]) => [name, await contents(x)])));
}

async function expectRefusal(load: () => Promise<unknown>, message: RegExp) {
  const { tensors } = device.memory();
  expect(await rejection(load())).toMatch(message);
  expect(device.memory().tensors).toBe(tensors);
}

describe('loadNpz', () => {
  const ARRAYS = {
    weight: ['float32', [2, 3, 4], count(24)],
    'größe/steps': ['int64', [], [7n]],
    fortran: ['float64', [2, 3, 4], count(24)],
    mask: ['int8', [2], [1, 0]],
    arr_0: ['int32', [2], [1, 255]],
  };
  const vector = fixture('npy/vector.npy');

  test.each(['stored', 'deflated', 'zip64'])('reads what NumPy saves: %s', async (kind) => {
    expect(await all(loadNpz(device, fixture(`npz/${kind}.npz`)))).toEqual(ARRAYS);
  });

  test.each(['stored', 'deflated'])(
    'never misreads a %s file with a byte changed or its end cut',
    async (kind) => {
      const file = fixture(`npz/${kind}.npz`);
      for (let at = 0; at < file.length; at += 5) {
        expect(await rejection(loadNpz(device, file.subarray(0, at)))).toMatch(/^INVALID_ARGUMENT /);
        const loading = loadNpz(device, file.with(at, file[at] ^ 0x11));
        if ((await rejection(loading)) === 'accepted')
          expect(await all(loading), `byte ${at}`).toEqual(ARRAYS);
      }
    },
  );

  test('takes the options of the other loaders, and leaves what is not chosen unread', async () => {
    const options = { only: ['weight'], dtype: 'float64' } as const;
    expect(await all(loadNpz(device, fixture('npz/with-object.npz'), options))).toEqual({
      weight: ARRAYS.fortran,
    });
    const bytes = loadNpz(device, fixture('npz/stored.npz'), { only: (name) => name < 'b', keepBytes: true });
    expect(await all(bytes)).toEqual({ arr_0: ['uint8', [2], [1, 255]] });
    expect(await all(loadNpz(device, fixture('npz/empty.npz')))).toEqual({});
  });

  test('passes over what the Finder adds to an archive', async () => {
    const files = {
      '__proto__.npy': vector,
      '__MACOSX/._a.npy': Uint8Array.of(0),
      '.DS_Store': Uint8Array.of(0),
    };
    expect(Object.keys(await loadNpz(device, zipSync(files)))).toEqual(['__proto__']);
  });

  const twice = Buffer.from(zipSync({ 'a.npy': vector, 'b.npy': vector }, { level: 0 })).toString('latin1');
  test.each<[RegExp, Uint8Array, object?]>([
    [/^DTYPE_MISMATCH loadNpz: array 'config': .*an object array.*'only'/, fixture('npz/with-object.npz')],
    [/no tensor 'wieght'; did you mean 'weight'/, fixture('npz/stored.npz'), { only: ['wieght'] }],
    [/not a .npz file: it is a PyTorch checkpoint/, fixture('other/checkpoint.pt')],
    [/not a .npz file: it is a .npy file; use loadNpy/, vector],
    [/not a .npz file: it is a zip archive/, zipSync({ 'notes.txt': Uint8Array.of(1) })],
    [/duplicate name, 'a.npy'/, Buffer.from(twice.replaceAll('b.npy', 'a.npy'), 'latin1')],
    [/^INVALID_ARGUMENT .*'a.npy' fails its checksum/, Buffer.from(twice.replace('<f4', '>f4'), 'latin1')],
  ])('refuses: %s', (message, file, options) => expectRefusal(() => loadNpz(device, file, options), message));
});

describe('loadShardedSafetensors', () => {
  const index = fixture('shards/model.safetensors.index.json');
  const [FIRST, SECOND] = [1, 2].map((n) => `model-0000${n}-of-00002.safetensors`);
  const read = async (name: string) => fixture(`shards/${name}`);
  const indexOf = (shards: object) => Buffer.from(JSON.stringify({ weight_map: shards }));

  test.each([
    ['as huggingface_hub saves it', index],
    ['as Notepad saves it', Buffer.from(`\ufeff${index.toString().replaceAll('\n', '\r\n')}`)],
  ])('reads a checkpoint with its index %s', async (_, file) => {
    expect(await all(loadShardedSafetensors(device, file, read))).toEqual({
      'stem.weight': ['float32', [2, 3], count(6)],
      'stem.bias': ['float32', [2], [1.5, 2.5]],
      'head.weight': ['float32', [8], count(8)],
      steps: ['int64', [], [7n]],
    });
  });

  test('asks once for each shard that is needed, and for no other', async () => {
    const asked: string[] = [];
    const noting = (name: string) => read(asked[asked.push(name) - 1]);
    const options = { only: (name: string) => name.startsWith('stem.'), dtype: 'float16' } as const;
    const tensors = await loadShardedSafetensors(device, index, noting, options);
    expect([asked, Object.values(tensors).map(({ dtype }) => dtype)]).toEqual([
      [FIRST],
      ['float16', 'float16'],
    ]);
  });

  test.each(['../a', 'a/../../b', '/etc/a', 'C:\\a', '..\\a', 'file:a', '%2e%2e/a', ' ../a', ''])(
    'asks for nothing if a shard is at %j',
    (shard) =>
      expectRefusal(
        () =>
          loadShardedSafetensors(device, indexOf({ steps: SECOND, a: shard }), () => expect.unreachable()),
        /^INVALID_ARGUMENT .*the shard of 'a' must be a plain name/,
      ),
  );

  const secondIs = (value: unknown) => (name: string) => (name === FIRST ? read(name) : value);
  test.each<[RegExp, Uint8Array, unknown?]>([
    [/shard 'gone' could not be read: ENOENT/, indexOf({ steps: SECOND, a: 'gone' })],
    [/shard 'model-00001.*no tensor 'steps'/, indexOf({ 'head.weight': SECOND, steps: FIRST })],
    [/shard 'model-00002.*it is an HTML or XML page/, index, secondIs(Buffer.from('<html>404'))],
    [/shard 'model-00002.*truncated/, index, secondIs(fixture(`shards/${SECOND}`).subarray(0, 190))],
    [/shard 'model-00002.*must be a file's contents.*got Response/, index, secondIs(new Response(''))],
    [/readShard must be a function/, index, './shards'],
    [/must have a weight_map/, Buffer.from('{ "model_type": "vit" }')],
    [/must have a weight_map/, indexOf({ a: 1 })],
    [/the index is truncated/, index.subarray(0, 100)],
    [/it is a safetensors file; use loadSafetensors/, fixture(`shards/${FIRST}`)],
    [/it is a file that was re-encoded as text/, Buffer.from(`\ufeff${index}`, 'utf16le')],
  ])('refuses: %s', (message, file, readShard = read) =>
    expectRefusal(() => loadShardedSafetensors(device, file, readShard as never), message),
  );
});
