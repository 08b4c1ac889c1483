import { gzipSync } from 'node:zlib';
import { inspectOnnx } from '@visionops/onnx';
import { describe, expect, test, vi } from 'vitest';
import { external, floats, graph, message, model, node, repeated, TYPES } from './build.js';
import { loadRefusal, open } from './support.js';

const SUM = { inputs: { x: [2] }, initializers: { w: floats([1, 2]) }, nodes: [node('Add', 'x w', 'y')] };
const LFS = Buffer.from('version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n');
const HTML = Buffer.from('\n<!DOCTYPE html><html><body>404</body></html>');

test('inspectOnnx needs no device and no weights', () => {
  const branch = graph({ outputs: 'a', nodes: [node('Add', 'x w', 'a')] });
  const bytes = model({
    inputs: { x: ['n', -1, 2], flag: { type: TYPES.bool } },
    outputs: { y: ['n', 2] },
    initializers: { w: external('w', [2], { location: 'w.bin' }) },
    nodes: [
      node('If', 'flag', 'z', { then_branch: branch, else_branch: branch }),
      node('acme::Warp', 'z', 'y'),
    ],
  });
  expect(inspectOnnx(bytes.slice().buffer)).toEqual({
    opset: 18,
    inputs: {
      x: { dtype: 'float32', shape: [null, null, 2] },
      flag: { dtype: 'bool', shape: [], anyShape: true },
    },
    outputs: { y: { dtype: 'float32', shape: [null, 2] } },
    operators: { If: 1, Add: 2, 'acme::Warp': 1 },
    unsupported: ["the operator acme::Warp: node 'to_y' (acme::Warp)"],
    externalFiles: ['w.bin'],
  });
});

test('a value of a type that no tensor has gets no spec, and stops a model only if it is used', async () => {
  const parts = { ...SUM, inputs: { x: [2], caption: { type: 8, shape: [1] } } };
  const takes = { x: { dtype: 'float32', shape: [2] } };
  expect((await open(model(parts))).model.inputs).toEqual(takes);
  const { inputs, outputs, unsupported } = inspectOnnx(model({ ...parts, outputs: 'y caption' }));
  expect([inputs, Object.keys(outputs)]).toEqual([takes, ['y']]);
  expect(unsupported).toEqual(["the type string: input 'caption'"]);
});

test('an unsupported model is refused with everything that it lacks', async () => {
  const body = graph({ outputs: 'inner', nodes: [node('Einsum', 'x', 'inner', { equation: 'ii' })] });
  const bytes = model({
    inputs: { x: [1], text: { type: 8 } },
    outputs: 'a b c d e f g places h',
    initializers: { brain: message([2, 16], [8, 'brain']), cube: floats([1], [1, 1, 1, 1, 1]) },
    nodes: [
      node('LSTM', 'x', 'a'),
      node('LSTM', 'text brain', 'b'),
      node('Cast', 'x', 'c', { to: 4 }),
      node('Conv', 'x cube', 'd'),
      node('RoiAlign', 'x x x', 'e', { mode: 'max' }),
      node('If', 'x', 'f', { then_branch: body, else_branch: graph({ outputs: 'x' }) }),
      node('MaxPool', 'x', 'g places', { kernel_shape: [1] }),
      node('QuantizeLinear', 'x x', 'h', { block_size: 2 }),
      node('GRU', 'x', 'unused'),
    ],
  });
  expect((await loadRefusal(bytes)).split('\n  ')).toEqual([
    'UNSUPPORTED loadOnnx: the model needs what is not supported:',
    "the type string: input 'text'",
    "the type bfloat16: tensor 'brain'",
    "the operator LSTM: node 'to_a' (LSTM) and 1 more",
    "Cast with the type uint16: node 'to_c' (Cast)",
    "Conv with 3 spatial axes: node 'to_d' (Conv)",
    "RoiAlign with mode max: node 'to_e' (RoiAlign)",
    "MaxPool with output 1: node 'to_g' (MaxPool)",
    "QuantizeLinear with block_size: node 'to_h' (QuantizeLinear)",
    "Einsum with a diagonal: node 'to_inner' (Einsum)",
  ]);
  expect(await loadRefusal(model({ inputs: { x: [1] }, nodes: [node('Reshape', 'x', 'y')] }, 4))).toMatch(
    /Reshape at opset 4/,
  );
});

test.for([
  [LFS, /the file is a Git LFS pointer/],
  [HTML, /the file is an HTML or XML page/],
  [Buffer.alloc(0), /the file is empty/],
  [Buffer.from('PK\x03\x04archive/data.pkl'), /a zip archive, as a PyTorch checkpoint is/],
  [gzipSync(model(SUM)), /gzip data/],
  [Buffer.from('{"error":"Entry not found"}'), /plain text/],
  [Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 16]), /not an ONNX model/],
  ['model.onnx', /bytes must be a file's contents/],
] as const)('another kind of file is named: %#', async ([bytes, message]) => {
  expect(await loadRefusal(bytes as Uint8Array)).toMatch(message);
});

test('a file that is cut anywhere is called truncated', async () => {
  const bytes = model(SUM);
  for (let length = 1; length < bytes.length; length++)
    expect(await loadRefusal(bytes.subarray(0, length))).toMatch(
      /^INVALID_ARGUMENT loadOnnx: the file is truncated/,
    );
});

test.for([
  ['int64', [7, [-(2n ** 63n), 2n ** 53n + 1n]], [-(2n ** 63n), 2n ** 53n + 1n]],
  ['int8', [5, [-128, 7]], [-128, 7]],
  ['bool', [5, [2, 0]], [1, 0]],
  ['float16', [5, [0x3c00, 0xc000]], [0x3c00, 0xc000]],
  ['float32', [4, [{ float: 1.5 }, { float: -2 }]], [1.5, -2]],
  [
    'float32',
    [4, [new Uint8Array(Float32Array.of(1.5).buffer), new Uint8Array(Float32Array.of(-2).buffer)]],
    [1.5, -2],
  ],
  ['float64', [10, [new Uint8Array(Float64Array.of(0.1, 0.2).buffer)]], [0.1, 0.2]],
  ['int32', [5, [Uint8Array.of(1, 0xac, 2)]], [1, 300]],
] as const)('%s values may be listed, packed or not', async ([dtype, [field, list], expected]) => {
  const y = message([1, 2], [2, TYPES[dtype]], [8, 'y'], ...repeated(field, list));
  const outputs = await (await open(model({ initializers: { y } }))).model.run({});
  expect([...(await outputs.y.read())]).toEqual(expected);
  outputs.y.dispose();
});

test('any name will do', async () => {
  const inputs = Object.fromEntries([['__proto__', [1]]]);
  const { run } = await open(
    model({ inputs, outputs: 'constructor', nodes: [node('Neg', '__proto__', 'constructor')] }),
  );
  expect(Object.entries(await run(Object.fromEntries([['__proto__', floats([1])]])))).toEqual([
    ['constructor', [-1]],
  ]);
});

describe('a broken graph', () => {
  const stored = (dims: number[], ...fields) => ({
    initializers: { y: message(...repeated(1, dims), [2, 1], [8, 'y'], ...fields) },
  });
  const nested = (depth: number) =>
    depth === 0 ? [] : [node('If', 'x', 'y', { then_branch: graph({ nodes: nested(depth - 1) }) })];
  const capturing = graph({ outputs: 'y' });

  test.for([
    [{ nodes: [node('Add', 'x b', 'y'), node('Neg', 'y', 'b')] }, /has a cycle: node 'to_y' \(Add\)/],
    [{ nodes: [node('If', 'x', 'y', { then_branch: capturing, else_branch: capturing })] }, /has a cycle/],
    [{ nodes: [node('Neg', 'z', 'y')] }, /node 'to_y' \(Neg\) reads 'z', which nothing makes/],
    [{ nodes: [node('Neg', 'x', 'y'), node('Abs', 'x', 'y')] }, /defines 'y' twice/],
    [{ nodes: [node('Add', 'x', 'y')] }, /node 'to_y' \(Add\): input 1 is missing/],
    [{ nodes: [node('If', 'x', 'y')] }, /\(If\): attribute then_branch is missing/],
    [{}, /nothing makes the output 'y'/],
    [{ nodes: nested(40) }, /^TOO_LARGE .*nested more than 32 deep/],
    [{ nodes: Array(100_001).fill(new Uint8Array(0)) }, /^TOO_LARGE .*more than 100000 nodes/],
    [
      { initializers: { y: message([1, new Uint8Array(1_000_001)]) } },
      /^TOO_LARGE .*more than 1000000 names/,
    ],
    [stored([2 ** 40, 2 ** 40]), /^TOO_LARGE .*tensor 'y'/],
    [stored([2 ** 30]), /'y' is declared as \[1073741824\], but holds fewer values/],
    [stored([2], [9, new Uint8Array(4)]), /'y' is declared as \[2\], but holds 4 bytes/],
    [stored([2], [4, { float: 1 }]), /'y' is declared as \[2\], but holds 1 values/],
    [stored([-1, -1], [9, new Uint8Array(4)]), /'y' has a negative size/],
    [stored(Array(9).fill(1), [9, new Uint8Array(4)]), /^TOO_LARGE .*more than 8 dimensions/],
  ] as const)('is refused at load: %#', async ([parts, message]) => {
    expect(await loadRefusal(model({ inputs: { x: [1] }, ...parts }))).toMatch(message);
  });

  test('is not one whose nodes are a long chain, last to first', async () => {
    const nodes = Array.from({ length: 20_000 }, (_, i) => node('Identity', `v${i + 1}`, `v${i}`));
    const { run } = await open(model({ outputs: 'v0', initializers: { v20000: floats([7]) }, nodes }));
    expect(await run()).toEqual({ v0: [7] });
  });
});

describe('external data', () => {
  const file = new Uint8Array(Float32Array.of(9, 1, 2, 10, 20).buffer);
  const withLocations = (first: string, second = first) =>
    model({
      initializers: {
        a: external('a', [2], { location: first, offset: 4, length: 8 }),
        b: external('b', [2], { location: second, offset: 12 }),
      },
      nodes: [node('Add', 'a b', 'y')],
    });

  test.for(['model.onnx.data', 'weights/..part', './onnx::Conv_12', 'onnx::Conv_12'])(
    'is asked for once, as %s',
    async (location) => {
      const externalData = vi.fn(async () => file);
      const { run } = await open(withLocations(location), { externalData });
      expect(await run()).toEqual({ y: [11, 22] });
      expect(externalData.mock.calls).toEqual([[location]]);
    },
  );

  test.for([
    '',
    '/w',
    '\\w',
    'C:w',
    '../w',
    'a/../../w',
    'a\\..\\..\\w',
    '..',
    'file:w',
    'data:,w',
    '%2e%2E/w',
    '..%2fw',
    '.\t./w',
    ' /w',
    'w\0',
  ])('at %j is refused before the callback sees anything', async (location) => {
    const externalData = vi.fn(() => file);
    expect(await loadRefusal(withLocations('fine', location), { externalData })).toMatch(
      /tensor 'b' .*absolute or leaves the model's folder/,
    );
    expect(externalData).not.toHaveBeenCalled();
  });

  test.for([
    [undefined, /'w' is missing: pass \{ externalData/],
    [() => Promise.reject(new Error('ENOENT')), /'w' is missing: ENOENT/],
    [() => undefined, /'w' is missing/],
    [() => 'text', /what externalData gives for 'w' must be a file's contents/],
    [() => file.subarray(0, 19), /'w' is truncated: tensor 'b' needs 20 bytes, but it has 19/],
    [() => LFS, /'w' is a Git LFS pointer/],
    [() => HTML, /'w' is an HTML or XML page/],
  ] as const)('that is wrong is named: %#', async ([externalData, message]) => {
    expect(await loadRefusal(withLocations('w'), { externalData: externalData as never })).toMatch(message);
  });

  test('cannot be multiplied by many tensors that share it', async () => {
    const names = [...'abcde'];
    const initializers = Object.fromEntries(
      names.map((name) => [name, external(name, [5], { location: 'w' })]),
    );
    expect(
      await loadRefusal(model({ initializers, outputs: names.join(' ') }), { externalData: () => file }),
    ).toMatch(/^TOO_LARGE/);
  });
});

test('options are checked', async () => {
  expect(await loadRefusal(model(SUM), { outputs: ['yy'] })).toMatch(
    /^INVALID_OPTION .*'yy'.*did you mean 'y'/,
  );
  expect(await loadRefusal(model(SUM), { outputs: 'y' as never })).toMatch(
    /^INVALID_OPTION .*outputs must be an array/,
  );
  expect(await loadRefusal(model(SUM), { externaldata: 1 } as never)).toMatch(/did you mean 'externalData'/);
});
