import { expect, test } from 'vitest';
import { parseSettings } from '../src/settings.js';

const parse = (flags: string) => parseSettings(flags.split(' ').filter(Boolean));
const namesOf = (flags: string) => parse(flags).layers.map(({ layer }) => layer.name);

test.each([
  [
    '',
    {
      backend: 'cpu-native',
      mode: 'layers',
      passes: ['forward', 'backward'],
      peers: ['pytorch', 'onnxruntime', 'openvino'],
      threads: 2,
      rounds: 9,
    },
  ],
  ['--peers none --threads 4 --isa avx2', { peers: [], threads: 4, isa: 'avx2', rounds: 3 }],
  ['--pass backward --rounds 5', { passes: ['backward'], peers: ['pytorch'], rounds: 5 }],
  ['--peers openvino,pytorch', { peers: ['pytorch', 'openvino'] }],
  ['--sweep 3', { mode: 'sweep', rounds: 3 }],
  ['--dtype float64', { peers: ['pytorch'] }],
  ['--dtype int8', { passes: ['forward'], peers: [] }],
  ['--backend webgpu', { backend: 'webgpu', peers: ['onnxruntime'] }],
  ['--backend webgpu --pass backward', { peers: [], rounds: 3 }],
  ['--backend wasm --threads 1', { peers: ['onnxruntime'], threads: 1, browser: undefined }],
  ['--backend wasm --models . --browser firefox', { peers: ['onnxruntime'], browser: 'firefox' }],
  ['--scaling', { mode: 'scaling', peers: [] }],
  ['--pixels', { mode: 'pixels', peers: [], rounds: 9 }],
  ['--upscaler', { mode: 'upscaler', peers: ['onnxruntime', 'tfjs'] }],
  ['--training', { mode: 'training', peers: ['pytorch'] }],
  ['--json a --chart b', { files: { json: 'a', markdown: undefined, chart: 'b' } }],
])('parses "%s"', (flags, settings) => {
  expect(parse(flags)).toMatchObject(settings);
});

test('the filter matches a name or an operator, within the set and dtype', () => {
  expect(namesOf('--filter temporalShift')).toEqual(['tsm-resnet-56', 'tsm-resnet-14']);
  expect(namesOf('--filter ^tsm --set all')).toEqual(['tsm-resnet-56', 'tsm-resnet-14', 'tsm-mobilenet-24']);
  expect(namesOf('--filter depthwise --dtype int8')).toEqual([
    'mobilenet-depthwise',
    'convnext-depthwise-7x7',
  ]);
});

test.each([
  ['--threads 0', "--threads must be a positive integer, got '0'"],
  ['--set big', "--set must be one of standard, varied, all, got 'big'"],
  ['--filter zzz', "no float32 layer of --set standard matches --filter 'zzz'"],
  ['--dtype int8 --pass backward', 'int8 has no backward pass'],
  ['--scaling --upscaler', '--scaling and --upscaler are separate runs'],
  ['--backend webgl', "--backend must be one of cpu-native, wasm, cuda, webgpu, got 'webgl'"],
  ['--backend webgpu --threads 4', '--threads is for cpu-native and wasm alone'],
  ['--backend wasm --isa avx2', '--isa is for cpu-native alone'],
  ['--models . --browser firefox', '--browser is for --models with --backend wasm'],
  ['--backend webgpu --peers pytorch', 'pytorch has no part in this run'],
  ['--training --backend wasm', '--training is for cpu-native alone'],
  ['--training --batch 2', '--training takes no --batch'],
  ['--sweep 0-3', '--sweep must be numbers from 1 to 99999'],
  ['--sweep 1 --set all', '--sweep takes no --set'],
  ['--peers tfjs', 'tfjs has no part in this run'],
  ['--peers none --chart a.svg', '--chart needs a run of layers beside peers'],
  ['--thread 2', "Unknown option '--thread'"],
])('refuses "%s"', (flags, message) => {
  expect(() => parse(flags)).toThrow(message);
});

test('cuda runs beside PyTorch, on batches that fill a card unless one is given', () => {
  const of = (...flags: string[]) =>
    parseSettings(['--backend', 'cuda', '--filter', 'rcnn-vgg|3x3-7', ...flags]);
  expect(of('--dtype', 'float16').peers).toEqual(['pytorch']);
  expect(of().layers).toMatchObject([{ layer: { input: [87, 512, 7, 7] } }, { layer: { boxes: 900 } }]);
  expect(of('--batch', '2').layers).toMatchObject([
    { layer: { input: [2, 512, 7, 7] } },
    { layer: { boxes: 600 } },
  ]);
});
