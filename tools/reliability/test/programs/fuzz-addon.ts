/** `fuzz-addon.ts ADDON RUNS` calls an addon's entry points as no caller should, and prints what came of it. */
import assert from 'node:assert/strict';
import { createDevice, reference } from '@visionops/core';
import fc from 'fast-check';
import { descriptionOf, type Encoded, encode } from '../../../../backends/addon/src/encoding.js';
import { FAMILIES } from '../../../conformance/src/cases/families.js';
import { forwardCall, gradientCall } from '../../../conformance/src/cases/values.js';
import { execute } from '../../../conformance/src/execute.js';
import { drawCall, runCall } from '../../../conformance/src/layers/call.js';
import { LAYER_FAMILIES } from '../../../conformance/src/layers/cases/index.js';
import { Random } from '../../../conformance/src/random.js';
import { addonAt, SETTINGS } from './open.js';

const [file, share] = process.argv.slice(2);
const runs = Number(share) * Number(process.env.CONFORMANCE_RUNS || 1);
const seed = Number(process.env.CONFORMANCE_SEED || 1);
const random = new Random(seed);
const { NativeDevice } = addonAt(file);

const NUMBERS = [
  0,
  -0,
  1,
  2,
  3,
  7,
  -1,
  0.5,
  5e-324,
  2 ** 16,
  2 ** 30,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32,
  2 ** 53,
  2 ** 63,
].concat(1e300, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
const REFUSALS = ['INVALID_ARGUMENT', 'TOO_LARGE', 'OUT_OF_MEMORY', 'DISPOSED', 'BACKEND_UNAVAILABLE'];
/** What the traps among the arguments throw. */
const TRAPS = [null, 'trap', Symbol('trap'), new Error('trap')];

const counts = { accepted: 0, refused: 0, kernels: 0 };

/** A damaged guard is DEVICE_LOST, which is no refusal. */
function attempt<T>(call: () => T): T | undefined {
  try {
    const result = call();
    counts.accepted++;
    return result;
  } catch (error) {
    if (!TRAPS.includes(error) && !REFUSALS.includes(error?.code)) throw error;
    counts.refused++;
  }
}

type Fields = Record<string, number | string | Float64Array>;

/** A description's leaves by their paths, which the addon takes as well as the tree. */
function flatten(value: unknown, path = '', fields: Fields = {}): Fields {
  if (value === undefined || value === null) return fields;
  const isList = Array.isArray(value)
    ? value.every((item) => ['number', 'boolean', 'bigint'].includes(typeof item))
    : ArrayBuffer.isView(value);
  if (isList) fields[path] = Float64Array.from(value, Number);
  else if (typeof value !== 'object') fields[path] = typeof value === 'string' ? value : Number(value);
  else {
    if (Array.isArray(value)) fields[`${path}.length`] = value.length;
    for (const [key, item] of Object.entries(value)) flatten(item, path ? `${path}.${key}` : key, fields);
  }
  return fields;
}

/** Valid calls of every operator, as the addon would be given them. */
async function validCalls() {
  const calls: { fields: Fields; buffers: Uint8Array[] }[] = [];
  const backend = await reference().start();
  const kernelFor = backend.kernelFor.bind(backend);
  backend.kernelFor = (operator) => ({
    ...kernelFor(operator),
    plan: (params, specs) => (inputs, outputs) => {
      kernelFor(operator).plan(params, specs, backend)(inputs, outputs);
      const buffers = [...Object.values(inputs), ...Object.values(outputs)];
      calls.push({
        fields: flatten(descriptionOf(operator.id, params, specs)),
        buffers: buffers.map((buffer) => new Uint8Array(buffer)),
      });
    },
  });
  const device = await createDevice({ abi: 1, name: 'reference', start: () => backend });
  for (const family of FAMILIES.filter(({ title }) => /^small|, small$/.test(title))) {
    for (const recipe of fc.sample(family.recipes, { seed: random.int32(), numRuns: Math.ceil(4 * runs) })) {
      const forward = forwardCall(recipe);
      const results = await execute(device, forward);
      if (!family.forwardOnly) await execute(device, gradientCall(recipe, forward, results));
    }
  }
  // Most layers are a map, so only a few calls of each kernel are kept.
  const first = calls.length;
  for (const family of LAYER_FAMILIES.filter(({ stated }) => !stated)) {
    const dtype = random.pick(family.dtypes);
    await runCall(device, drawCall(family, random.int32(), random.below(1000), dtype, { budget: 100 }));
  }
  const ofLayers = calls.splice(first);
  for (const op of new Set(ofLayers.map(({ fields }) => fields.op))) {
    const own = ofLayers.filter(({ fields }) => fields.op === op);
    calls.push(...Array.from({ length: Math.ceil(8 * Math.sqrt(runs)) }, () => random.pick(own)));
  }
  return calls;
}

/** Swaps keep a tensor's size, and so get past the first checks. */
function misstated(given: Fields): Encoded {
  const fields = { ...given };
  const paths = Object.keys(fields);
  for (let changes = 1 + random.below(3); changes > 0; changes--) {
    const at = random.below(paths.length);
    const [path, neighbour] = [paths[at], paths[(at + 1 + random.below(3)) % paths.length]];
    const kind = random.below(10);
    const list = fields[path];
    if (list instanceof Float64Array && kind < 7)
      fields[path] = list.map((size) => (random.below(3) ? size : random.pick(NUMBERS)));
    else if (kind < 5) fields[path] = random.pick(NUMBERS);
    else if (kind < 7) fields[path] += random.pick([-1, 1]);
    else if (kind < 9) [fields[path], fields[neighbour]] = [fields[neighbour], fields[path]];
    else delete fields[path];
  }
  // Now and then, a tensor becomes a view of its buffer.
  if (random.below(8) === 0) {
    const spec = `${random.pick(['inputs', 'outputs'])}.0`;
    if (random.below(2)) fields[`${spec}.offset`] = random.pick(NUMBERS);
    else fields[`${spec}.strides`] = Float64Array.from({ length: 4 }, () => random.pick(NUMBERS));
  }
  return encode(fields);
}

/** No longer a tree, or another one. */
function damaged({ numbers, words }: Encoded): Encoded {
  return random.pick([
    { words, numbers: numbers.with(random.below(numbers.length), random.pick(NUMBERS)) },
    { words, numbers: numbers.subarray(0, random.below(numbers.length)) },
    { numbers, words: words.slice(random.below(words.length)) },
  ]);
}

/** A device, and a wait for all its outcomes, which are taken into whatever `into` gives. */
function start(into: () => unknown = () => undefined) {
  let [pending, wake] = [0, () => {}];
  const native = new NativeDevice(encode({ ...SETTINGS, memoryLimit: 1 << 24 }), () => {
    attempt(() => native.take(into()));
    if (--pending === 0) wake();
  });
  const drain = () =>
    new Promise<void>((resolve) => {
      wake = resolve;
      native.fence();
      pending++;
    });
  return { native, drain, expectOutcome: () => pending++ };
}

/** Wrong descriptions of calls, on buffers that hold the true values or any bits at all. */
async function fuzzDescriptions(calls) {
  const { native, drain } = start();
  for (const { fields, buffers } of calls) {
    const handles = Uint32Array.from(buffers, ({ length }) => native.alloc(length));
    for (let round = 0; round < 40 * Math.min(runs, 1); round++) {
      const noisy = round % 4 === 0;
      for (const [i, bytes] of buffers.entries())
        native.write(handles[i], noisy ? bytes.map(() => random.int32()) : bytes);
      attempt(() => {
        native.run(native.plan(round === 0 ? encode(fields) : misstated(fields)), handles);
        counts.kernels++;
      });
      // One fault would hide the next.
      await drain();
    }
    for (const handle of handles) native.free(handle);
  }
  native.close();
}

function oddArray() {
  const length = random.pick([0, 4, 8, 12]);
  const resizable = new ArrayBuffer(length, { maxByteLength: 64 });
  const View = random.pick([Uint8Array, Uint8Array, Uint32Array, Uint32Array, Float32Array, DataView]);
  const view = new View(random.pick([resizable, new ArrayBuffer(length), new SharedArrayBuffer(length)]));
  if (random.below(3) === 0) resizable.resize(random.pick([0, 64]));
  if (random.below(5) === 0 && view.buffer instanceof ArrayBuffer)
    structuredClone(0, { transfer: [view.buffer] });
  return view;
}

/** Any method with any arguments, in any order, until one of them closes the device. */
async function fuzzMethods({ fields, buffers }) {
  const { native, drain, expectOutcome } = start(() => junk());
  const handles = Uint32Array.from([...buffers.map(({ length }) => length), 0, 4, 8], (bytes) =>
    native.alloc(bytes),
  );
  const encoded = encode(fields);
  const plan = native.plan(encoded);
  const trap = () => {
    throw random.pick(TRAPS);
  };
  const junk = () =>
    random.pick([
      () => random.pick([undefined, null, true, '0', 1n, Symbol(), [], {}, trap, native, new Number(1)]),
      () => random.pick(NUMBERS),
      () => random.pick(handles),
      () => random.pick([plan, encoded, handles]),
      () => ({ ...encoded, [random.pick(Object.keys(encoded))]: random.pick(['1', null, 1n, {}]) }),
      () => new Proxy(encoded, { [random.pick(['get', 'ownKeys', 'getPrototypeOf'])]: trap }),
      oddArray,
    ])();
  const handle = () => random.pick(handles);
  const shuffled = () => handles.slice(0, buffers.length).map((own) => (random.below(4) ? own : handle()));
  const methods = {
    facts: [],
    memory: [],
    kernels: [],
    alloc: [() => random.pick(NUMBERS)],
    free: [() => random.below(4 * handles.length)],
    write: [handle, () => random.pick(buffers)],
    copy: [handle, handle],
    clear: [() => random.below(2 * handles.length)],
    plan: [() => (random.below(2) ? misstated(fields) : damaged(encoded))],
    run: [() => plan, shuffled],
    read: [handle],
    fence: [],
  };
  for (let step = 0; step < 100; step++) {
    const [name, makers] = random.pick(Object.entries(methods));
    const args = makers.map((make) => (random.below(3) ? make() : junk()));
    attempt(() => {
      native[name](...args);
      if (name === 'read' || name === 'fence') expectOutcome();
    });
    if (step === 70) await drain();
  }
  attempt(() => new NativeDevice(random.below(2) ? junk() : misstated(flatten(SETTINGS)), junk()).close());
  // Reading this field closes the device in mid-call, with work still queued.
  attempt(() =>
    native.plan(
      Object.defineProperty({ ...encoded }, 'words', { get: () => native.close() ?? encoded.words }),
    ),
  );
  assert.throws(() => native.run(plan, handles), { code: 'DISPOSED' });
}

const calls = await validCalls();
await fuzzDescriptions(calls);
for (let round = 0; round < 50 * runs; round++) await fuzzMethods(random.pick(calls));
console.log(JSON.stringify(counts));
