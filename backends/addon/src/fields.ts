/** Settings, and a call's params and specs, flattened for the addon. See native/fields.h. */
import type { CallSpecs, OperandSpec } from '@visionops/core/plugin';

/** By path, such as `params.pieces.3.strides`. A list of numbers crosses whole, however long it is. */
export type Fields = Record<string, number | string | Float64Array>;

function isNumeric(item: unknown): boolean {
  return typeof item === 'number' || typeof item === 'boolean' || typeof item === 'bigint';
}

/** `undefined` for anything but a typed array or an array of numbers. */
function numbersIn(value: object): Float64Array | undefined {
  if (value instanceof BigInt64Array || value instanceof BigUint64Array)
    return Float64Array.from(value, Number);
  if (ArrayBuffer.isView(value)) return new Float64Array(value as Float64Array);
  return Array.isArray(value) && value.every(isNumeric) ? new Float64Array(value.map(Number)) : undefined;
}

/** `null` and `undefined` are left out. Any other array has its items by index, and a `length`. */
export function flatten(value: unknown, path = '', fields: Fields = {}): Fields {
  if (value === undefined || value === null) return fields;
  const leaf =
    typeof value === 'object' ? numbersIn(value) : typeof value === 'string' ? value : Number(value);
  if (leaf !== undefined) {
    fields[path] = leaf;
    return fields;
  }
  if (Array.isArray(value)) fields[`${path}.length`] = value.length;
  for (const [key, item] of Object.entries(value)) flatten(item, path ? `${path}.${key}` : key, fields);
  return fields;
}

/** A run's buffers are the inputs and then the outputs, each in the order of `specs`. */
export function fieldsOf(op: string, params: unknown, specs: CallSpecs): Fields {
  const fields = flatten(params, 'params', { op });
  for (const side of ['inputs', 'outputs'] as const) {
    const views: [string, OperandSpec & { accumulate?: boolean }][] = Object.entries(specs[side]);
    fields[`${side}.length`] = views.length;
    for (const [i, [name, { dtype, shape, strides, offset, accumulate = false }]] of views.entries())
      flatten({ name, dtype, shape, strides, offset, accumulate }, `${side}.${i}`, fields);
  }
  return fields;
}
