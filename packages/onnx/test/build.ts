/** Writes small ONNX files. */
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { type DType, toFloat16 } from '@visionops/core';

export interface Values {
  dtype: DType;
  shape: number[];
  values: (number | bigint | string)[];
}

/** A field's number and its value: an integer, a string or bytes, or `{ float }`. An absent one is left out. */
type Field = [number, number | bigint | string | Uint8Array | { float: number } | undefined];

export function message(...fields: Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === 'number' || typeof value === 'bigint')
      writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === 'string') writer.tag(number, WireType.LengthDelimited).string(value);
    else if (value instanceof Uint8Array) writer.tag(number, WireType.LengthDelimited).bytes(value);
    else if (value) writer.tag(number, WireType.Bit32).float(value.float);
  }
  return writer.finish();
}

export function repeated(number: number, values: readonly Field[1][]): Field[] {
  return values.map((value) => [number, value]);
}

export const TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, bool: 9, float16: 10, float64: 11 };
const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  int32: Int32Array,
};

export function arrayOf({ dtype, values }: Values) {
  if (dtype === 'int64') return BigInt64Array.from(values, BigInt);
  return dtype === 'float16' ? toFloat16(values as number[]) : new ARRAYS[dtype](values as number[]);
}

export const floats = (values: number[], shape = [values.length]): Values => ({
  dtype: 'float32',
  shape,
  values,
});
export const longs = (values: (number | bigint)[], shape = [values.length]): Values => ({
  dtype: 'int64',
  shape,
  values,
});
export const TRUE: Values = { dtype: 'bool', shape: [], values: [1] };

export function tensor(name: string, values: Values): Uint8Array {
  const raw = new Uint8Array(arrayOf(values).buffer);
  return message(...repeated(1, values.shape), [2, TYPES[values.dtype]], [8, name], [9, raw]);
}

export function external(
  name: string,
  shape: number[],
  entries: Record<string, string | number>,
): Uint8Array {
  const pairs = Object.entries(entries).map(([key, value]) => message([1, key], [2, String(value)]));
  return message(...repeated(1, shape), [2, TYPES.float32], [8, name], ...repeated(13, pairs), [14, 1]);
}

/** Numbers are integers, and bytes are a graph. */
function attribute(name: string, value): Uint8Array {
  const typed = (type: number, ...fields: Field[]) => message([1, name], [20, type], ...fields);
  if (Array.isArray(value)) return typed(7, ...repeated(8, value.map(clampedInt64)));
  if (value instanceof Uint8Array) return typed(5, [6, value]);
  if (typeof value === 'string') return typed(3, [4, value]);
  if (typeof value !== 'object') return typed(2, [3, value]);
  if ('float' in value) return typed(1, [2, value]);
  if ('floats' in value)
    return typed(
      6,
      ...repeated(
        7,
        value.floats.map((float) => ({ float })),
      ),
    );
  return typed(4, [5, tensor('', value)]);
}

/** JSON rounds the largest int64 up. */
function clampedInt64(value: number): bigint {
  return value >= 2 ** 63 ? 2n ** 63n - 1n : BigInt(value);
}

/** `inputs` and `outputs` are names between spaces, with `_` for an omitted one. */
export function node(operator: string, inputs: string, outputs: string, attributes: object = {}): Uint8Array {
  const names = (list: string) => list.split(' ').flatMap((name) => (name === '_' ? '' : name || []));
  const [type, domain] = operator.split('::').reverse();
  const encoded = Object.entries(attributes).map(([name, value]) => attribute(name, value));
  return message(
    ...repeated(1, names(inputs)),
    ...repeated(2, names(outputs)),
    [3, `to_${names(outputs)[0]}`],
    [4, type],
    ...repeated(5, encoded),
    [7, domain],
  );
}

/** A float32 shape, or any type's number and perhaps a shape. A string is a free size. */
type Declared = (number | string)[] | { type: number; shape?: (number | string)[] };

function valueInfo(name: string, declared?: Declared): Uint8Array {
  if (!declared) return message([1, name]);
  const { type, shape } = Array.isArray(declared) ? { type: TYPES.float32, shape: declared } : declared;
  const sizes = shape?.map((size) => message([typeof size === 'string' ? 2 : 1, size]));
  return message(
    [1, name],
    [2, message([1, message([1, type], [2, sizes && message(...repeated(1, sizes))])])],
  );
}

export interface Graph {
  inputs?: Record<string, Declared | undefined>;
  outputs?: Record<string, Declared | undefined> | string;
  initializers?: Record<string, Values | Uint8Array>;
  nodes?: Uint8Array[];
}

export function graph({ inputs = {}, outputs = 'y', initializers = {}, nodes = [] }: Graph): Uint8Array {
  const stored = Object.entries(initializers).map(([name, values]) =>
    values instanceof Uint8Array ? values : tensor(name, values),
  );
  const results =
    typeof outputs === 'string' ? outputs.split(' ').map((name) => [name]) : Object.entries(outputs);
  const infos = (entries) => entries.map(([name, declared]) => valueInfo(name, declared));
  return Buffer.concat([
    ...nodes.map((bytes) => message([1, bytes])),
    message(
      ...repeated(5, stored),
      ...repeated(11, infos(Object.entries(inputs))),
      ...repeated(12, infos(results)),
    ),
  ]);
}

export function model(parts: Graph, opset = 18): Uint8Array {
  return message([1, 8], [7, graph(parts)], [8, message([1, ''], [2, opset])]);
}
