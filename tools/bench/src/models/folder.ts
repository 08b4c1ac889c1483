/** The models in a folder, and what each is run on. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { DType } from '@visionops/core';
import { DEFAULT_SIZE, shapeFor } from '@visionops/examples/model-shapes';
import type { ValueSpec } from '@visionops/onnx';
import { ARRAY_TYPES, type HostTensor, type HostTensors, isFloat, mapValues } from '../host-tensor.js';
import { Random } from '../layers/inputs.js';

export type Size = typeof DEFAULT_SIZE;

export interface ModelFile {
  readonly name: string;
  readonly path: string;
  /** The `case.json` that lists its sample inputs. */
  readonly sample: string | undefined;
}

interface Sample {
  readonly runs: readonly {
    readonly inputs: Readonly<Record<string, { dtype: DType; shape: number[]; file: string }>>;
  }[];
}

/** A model that has a folder to itself may have a sample there. One called model.onnx takes the folder's name. */
function modelsIn(folder: string, prefix: string): ModelFile[] {
  const files = readdirSync(folder).filter((file) => /\.onnx$/i.test(file));
  const sample = join(folder, 'case.json');
  return files.map((file) => ({
    name: file === 'model.onnx' ? basename(folder) : prefix + file.replace(/\.onnx$/i, ''),
    path: join(folder, file),
    sample: files.length === 1 && existsSync(sample) ? sample : undefined,
  }));
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The ONNX files in `folder` and in its folders, whose names match `filter`. */
export function findModels(folder: string, filter: RegExp): ModelFile[] {
  if (!isFolder(folder)) throw new Error(`--models must name a folder, got '${folder}'`);
  const nested = readdirSync(folder)
    .filter((name) => isFolder(join(folder, name)))
    .flatMap((name) => modelsIn(join(folder, name), `${name}/`));
  const all = [...modelsIn(folder, ''), ...nested].sort((a, b) => a.name.localeCompare(b.name));
  if (all.length === 0) throw new Error(`there is no .onnx file in ${folder} or in its folders`);
  const chosen = all.filter(({ name }) => filter.test(name));
  if (chosen.length === 0) throw new Error(`no model in ${folder} matches --filter '${filter.source}'`);
  return chosen;
}

function readSample(path: string): HostTensors {
  try {
    const { runs }: Sample = JSON.parse(readFileSync(path, 'utf8'));
    return mapValues(runs[0].inputs, ({ dtype, shape, file }) => {
      const { buffer } = new Uint8Array(readFileSync(join(dirname(path), file)));
      return { data: new ARRAY_TYPES[dtype](buffer), shape, dtype };
    });
  } catch (cause) {
    throw new Error(`cannot read its case.json: ${(cause as Error).message}`, { cause });
  }
}

/** Noise for an image. Other integers are more often indices or flags, for which 1 is likeliest to be valid. */
function invent(spec: ValueSpec, size: Size, random: Random): HostTensor {
  const shape = shapeFor(spec, size);
  if (isFloat(spec.dtype)) return random.uniform(shape, 0, 1, spec.dtype);
  return spec.dtype === 'uint8'
    ? random.uniform(shape, 0, 256, 'uint8')
    : random.uniform(shape, 1, 1, spec.dtype);
}

/** The model's sample, unless it has none, or `size` is given and the model has a free size to take it. */
export function inputsFor(
  { sample }: ModelFile,
  specs: Readonly<Record<string, ValueSpec>>,
  size: Size | undefined,
): HostTensors {
  const takes = (spec: ValueSpec): boolean =>
    String(shapeFor(spec, { height: 1, width: 1 })) !== String(shapeFor(spec, DEFAULT_SIZE));
  if (sample && !(size && Object.values(specs).some(takes))) return readSample(sample);
  const random = new Random();
  return mapValues(specs, (spec) => invent(spec, size ?? DEFAULT_SIZE, random));
}
