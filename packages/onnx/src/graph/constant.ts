import { quoted, refuseModel } from '../errors.js';
import { type NodeProto, SPARSE, type TensorProto } from '../file/proto.js';

const [FLOAT, INT64, STRING] = [1, 7, 8];

/** A Constant node's value, as an initializer would hold it. */
export function constantOf({ outputs: [name = ''], attributes }: NodeProto): TensorProto {
  const stored = (
    dataType: number,
    dims: number[],
    values: ArrayBufferView = new Uint8Array(0),
  ): TensorProto => {
    const raw = new Uint8Array(values.buffer);
    return { name, dataType, dims, raw, external: undefined, message: raw };
  };
  for (const [kind, { tensor, float, floats, int, ints }] of attributes) {
    if (kind === 'value' && tensor) return Object.assign(tensor, { name });
    if (kind === 'value_float' && float !== undefined) return stored(FLOAT, [], Float32Array.of(float));
    if (kind === 'value_floats' && floats) return stored(FLOAT, [floats.length], Float32Array.from(floats));
    if (kind === 'value_int' && int !== undefined) return stored(INT64, [], BigInt64Array.of(int));
    if (kind === 'value_ints' && ints) return stored(INT64, [ints.length], BigInt64Array.from(ints));
    if (kind.startsWith('value_string')) return stored(STRING, []);
    if (kind === 'sparse_value') return stored(SPARSE, []);
  }
  return refuseModel(`the Constant node that makes ${quoted(name)} has no value`);
}
