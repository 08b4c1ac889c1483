/** Settings, and a call's params and specs, flattened for the addon. See native/fields.h. */
import type { CallSpecs } from '@visionops/core/plugin';

export type Fields = Record<string, number>;

export function flatten(value: unknown, path = '', fields: Fields = {}): Fields {
  if (typeof value === 'string') fields[`${path}=${value}`] = 1;
  else if (typeof value !== 'object') fields[path] = Number(value);
  else
    for (const [key, item] of Object.entries(value ?? {}))
      flatten(item, path ? `${path}.${key}` : key, fields);
  return fields;
}

/** A run's buffers are the inputs and then the outputs, each in the order of `specs`. */
export function fieldsOf(op: string, params: unknown, specs: CallSpecs): Fields {
  const fields: Fields = { [`op=${op}`]: 1, operands: 0 };
  flatten(params, '', fields);
  for (const side of ['inputs', 'outputs'] as const) {
    for (const [name, { shape: _, ...spec }] of Object.entries(specs[side])) {
      flatten({ ...spec, position: fields.operands++ }, `${side}.${name}`, fields);
    }
  }
  return fields;
}
