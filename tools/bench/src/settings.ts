import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { DType } from '@visionops/core';
import { parseSize } from '@visionops/examples/model-shapes';
import type { Pass } from './contenders/contender.js';
import { type FamilyLayer, selectFamilyLayers } from './families/layers.js';
import { ARRAY_TYPES, isFloat } from './host-tensor.js';
import { batched, fillingBatch, type Layer } from './layers/layer.js';
import { layersOf, matching, SETS, type SelectedLayer, type SetName } from './layers/sets.js';
import { sweptLayers } from './layers/sweep.js';
import { ISA_FLAGS, type Isa } from './machine.js';
import type { Size } from './models/folder.js';
import { BROWSERS, type BrowserName } from './models/page.js';

export const USAGE = `npm run bench -- [flags]

  --backend NAME    cpu-native (default); wasm or webgpu beside onnxruntime's provider; or cuda beside PyTorch
  --filter REGEX    layers whose name, operator or family matches
  --set NAME        standard (default), varied or all
  --pass NAME       forward, backward or both (default)
  --peers NAMES     all (default); some of pytorch,onnxruntime,openvino,tfjs; or none for ours alone
  --threads N       for every contender (default 2)
  --isa NAME        avx512, avx2, sse2 or neon (default: the best that the machine has)
  --dtype NAME      float32 (default), float64, float16, int8, int32 or int64
  --batch N         multiplies each layer's batch (default 1; on cuda, enough to fill a large card)
  --rounds N        turns for each contender (default 9; 5 for --families and --models; 3 for --sweep, or without peers)
  --sweep CASES     instead: random layers by their numbers, such as 1-200 or 17,42, and the worst among them
  --families        instead: the layers between the convolutions, forward
  --scaling         instead: enqueue cost, threads, growth, dtypes and memory, ours alone
  --upscaler        instead: the demo's whole network beside onnxruntime and TensorFlow.js
  --pixels          instead: fromPixels and toPixels on a 1080p frame and on 24 megapixels, ours alone
  --training        instead: a ResNet-18 training step beside PyTorch
  --models DIR      instead: the ONNX models in DIR beside onnxruntime and OpenVINO; --filter matches their names
  --browser NAME    for --models on wasm: in chromium or firefox, and not in Node
  --size HxW        for --models: a free height and width (default: the model's sample, or 224x224)
  --json FILE       write the measurements
  --markdown FILE   write the tables
  --chart FILE.svg  draw each layer's speed over the fastest peer`;

const PEERS = ['pytorch', 'onnxruntime', 'openvino', 'tfjs'] as const;

const BACKENDS = ['cpu-native', 'wasm', 'cuda', 'webgpu'] as const;
export type BackendName = (typeof BACKENDS)[number];

export interface Settings {
  readonly backend: BackendName;
  readonly browser: BrowserName | undefined;
  readonly mode:
    | 'layers'
    | 'sweep'
    | 'families'
    | 'scaling'
    | 'upscaler'
    | 'pixels'
    | 'training'
    | 'models'
    | 'help';
  readonly layers: readonly SelectedLayer[];
  readonly familyLayers: readonly FamilyLayer[];
  readonly passes: readonly Pass[];
  readonly peers: readonly (typeof PEERS)[number][];
  readonly models: { readonly folder: string; readonly filter: RegExp; readonly size: Size | undefined };
  readonly threads: number;
  readonly isa: Isa | undefined;
  readonly dtype: DType;
  readonly rounds: number;
  readonly files: Readonly<Record<'json' | 'markdown' | 'chart', string | undefined>>;
}

function oneOf<const Choice extends string>(flag: string, value: string, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new Error(`--${flag} must be one of ${choices.join(', ')}, got '${value}'`);
}

function count(flag: string, value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new Error(`--${flag} must be a positive integer, got '${value}'`);
}

/** Numbers and ranges, as in 3,17,40-50. */
function numbers(flag: string, value: string): number[] {
  if (!/^[1-9]\d{0,4}(-[1-9]\d{0,4})?(,[1-9]\d{0,4}(-[1-9]\d{0,4})?)*$/.test(value))
    throw new Error(`--${flag} must be numbers from 1 to 99999, such as 1-200 or 17,42, got '${value}'`);
  return value.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

/** One of `choices`, or all of them for the word `every`. */
function someOf<const Choice extends string>(
  flag: string,
  value: string,
  choices: readonly Choice[],
  every: string,
): readonly Choice[] {
  const chosen = oneOf(flag, value, [...choices, every]);
  return choices.filter((choice) => chosen === every || chosen === choice);
}

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
const FLAGS = {
  ...{
    backend: text,
    browser: text,
    filter: text,
    set: text,
    pass: text,
    peers: text,
    threads: text,
    isa: text,
    dtype: text,
    rounds: text,
    models: text,
    size: text,
    batch: text,
    sweep: text,
  },
  ...{ json: text, markdown: text, chart: text, families: flag, scaling: flag, upscaler: flag, help: flag },
  pixels: flag,
  training: flag,
};

export function parseSettings(args: string[]): Settings {
  const { values } = parseArgs({ args, options: FLAGS });
  const { filter = '', set = 'standard', pass = 'both', threads = '2', isa, json, markdown, chart } = values;
  const [mode = 'layers', second] = (
    ['help', 'sweep', 'families', 'scaling', 'upscaler', 'pixels', 'training', 'models'] as const
  ).filter((name) => values[name]);
  if (second && mode !== 'help') throw new Error(`--${mode} and --${second} are separate runs`);

  const backend = oneOf('backend', values.backend ?? 'cpu-native', BACKENDS);
  const nativeFlag = (['isa', 'families', 'scaling', 'upscaler', 'pixels', 'training'] as const).find(
    (name) => values[name],
  );
  if (backend !== 'cpu-native' && nativeFlag) throw new Error(`--${nativeFlag} is for cpu-native alone`);
  if (backend !== 'cpu-native' && backend !== 'wasm' && values.threads)
    throw new Error('--threads is for cpu-native and wasm alone');
  if (backend === 'cuda' && values.models)
    throw new Error('--models is not for cuda, whose models the GPU check times');
  if (values.browser && !(values.models && backend === 'wasm'))
    throw new Error('--browser is for --models with --backend wasm');
  const layerFlag = (['set', 'pass', 'dtype', 'batch', 'chart'] as const).find((name) => values[name]);
  if ((values.models || values.families || values.pixels || values.training) && layerFlag)
    throw new Error(`--${mode} takes no --${layerFlag}`);
  if (values.sweep && values.set) throw new Error('--sweep takes no --set');
  if (values.models === '') throw new Error('--models must name a folder');
  if (values.size && !values.models) throw new Error('--size is for --models alone');

  const dtype = oneOf('dtype', values.dtype ?? 'float32', Object.keys(ARRAY_TYPES) as DType[]);
  if (dtype !== 'float32' && (values.scaling || values.upscaler))
    throw new Error(`--${mode} takes no --dtype`);
  const sets = someOf('set', set, Object.keys(SETS) as SetName[], 'all');
  const batchOf = (layer: Layer): number =>
    values.batch ? count('batch', values.batch) : backend === 'cuda' ? fillingBatch(layer) : 1;
  const candidates = values.sweep ? sweptLayers(numbers('sweep', values.sweep)) : layersOf(sets);
  const layers = matching(candidates, new RegExp(filter))
    .filter(({ layer }) => isFloat(dtype) || layer.op === 'conv2d')
    .map(({ set, layer }) => ({ set, layer: batched(layer, batchOf(layer)) }));
  const familyLayers = selectFamilyLayers(new RegExp(filter));
  if (values.families && familyLayers.length === 0)
    throw new Error(`no layer of --families matches --filter '${filter}'`);
  if (!values.families && !values.models && layers.length === 0)
    throw new Error(
      `no ${dtype} layer of ${values.sweep ? `--sweep ${values.sweep}` : `--set ${set}`} matches --filter '${filter}'`,
    );
  const passes = someOf('pass', pass, ['forward', 'backward'], 'both').filter(
    (name) => isFloat(dtype) || name === 'forward',
  );
  if (passes.length === 0) throw new Error(`${dtype} has no backward pass`);

  const asked = (values.peers ?? 'all')
    .split(',')
    .map((name) => oneOf('peers', name, [...PEERS, 'all', 'none']));
  const able = {
    pytorch:
      (backend === 'cpu-native' || backend === 'cuda') &&
      !values.upscaler &&
      !values.models &&
      isFloat(dtype) &&
      (dtype !== 'float16' || backend === 'cuda'),
    tfjs: values.upscaler,
    openvino:
      backend === 'cpu-native' &&
      dtype === 'float32' &&
      !values.upscaler &&
      !values.families &&
      !values.training &&
      passes.includes('forward'),
    onnxruntime:
      backend !== 'cuda' &&
      !values.training &&
      dtype === 'float32' &&
      (values.upscaler || passes.includes('forward')),
  };
  const peers = PEERS.filter(
    (peer) =>
      !values.scaling && !values.pixels && able[peer] && (asked.includes('all') || asked.includes(peer)),
  );
  const idle = PEERS.find((peer) => asked.includes(peer) && !peers.includes(peer));
  if (idle) throw new Error(`${idle} has no part in this run`);
  if (chart && (values.upscaler || peers.length === 0))
    throw new Error('--chart needs a run of layers beside peers');
  const usualRounds = values.models || values.families ? '5' : '9';
  return {
    backend,
    browser: values.browser
      ? oneOf('browser', values.browser, Object.keys(BROWSERS) as BrowserName[])
      : undefined,
    mode,
    layers,
    familyLayers,
    passes,
    peers,
    models: {
      // npm runs scripts in the repository's root, and keeps the folder that the user was in as INIT_CWD.
      folder: resolve(process.env.INIT_CWD ?? '.', values.models ?? '.'),
      filter: new RegExp(filter),
      size: values.size ? parseSize(values.size) : undefined,
    },
    threads: count('threads', threads),
    isa: isa === undefined ? undefined : oneOf('isa', isa, Object.keys(ISA_FLAGS) as Isa[]),
    dtype,
    rounds: count(
      'rounds',
      values.rounds ?? ((peers.length > 0 && !values.sweep) || values.pixels ? usualRounds : '3'),
    ),
    files: { json, markdown, chart },
  };
}
