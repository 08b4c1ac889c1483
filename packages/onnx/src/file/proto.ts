/** The parts of onnx.proto that matter here, decoded. Tensors' values stay in the file's bytes, until `detachAll`. */
import type { DType } from '@visionops/core';

export interface TensorProto {
  name: string;
  readonly dataType: number;
  readonly dims: readonly number[];
  /** Little-endian values, if the message has them in one run. */
  raw: Uint8Array | undefined;
  /** Where the values are instead: `location`, `offset` and `length`. */
  readonly external: ReadonlyMap<string, string> | undefined;
  /** The whole message, for values that it lists one by one. */
  message: Uint8Array;
}

export interface ValueInfo {
  readonly name: string;
  /** 0 if the file gives none, and -1 for a sequence, a map or an optional. */
  readonly dataType: number;
  /** Absent if even the rank is unknown. */
  readonly shape: readonly (number | null)[] | undefined;
}

/** The field that the attribute's type names is set. */
export interface Attribute {
  float?: number;
  int?: bigint;
  string?: string;
  floats?: number[];
  ints?: bigint[];
  tensor?: TensorProto;
  graph?: GraphProto;
}

export interface NodeProto {
  readonly name: string;
  /** Such as `Conv`, or `mmcv::MMCVRoiAlign` outside the default domain. */
  readonly operator: string;
  /** An omitted one is `''`. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: ReadonlyMap<string, Attribute>;
}

export interface GraphProto {
  readonly nodes: NodeProto[];
  readonly initializers: TensorProto[];
  readonly inputs: ValueInfo[];
  readonly outputs: ValueInfo[];
  readonly valueInfos: ValueInfo[];
}

export interface ModelProto {
  /** Of the default domain. */
  readonly opset: number;
  readonly graph: GraphProto;
}

export const NOT_A_TENSOR = -1;
/** Stands for a sparse initializer's type. */
export const SPARSE = -2;

const TYPE_NAMES: readonly string[] = [
  ...['undefined', 'float32', 'uint8', 'int8', 'uint16', 'int16', 'int32', 'int64', 'string', 'bool'],
  ...['float16', 'float64', 'uint32', 'uint64', 'complex64', 'complex128', 'bfloat16', 'float8e4m3fn'],
  ...['float8e4m3fnuz', 'float8e5m2', 'float8e5m2fnuz', 'uint4', 'int4', 'float4e2m1', 'float8e8m0'],
];
const SUPPORTED_TYPES: ReadonlySet<number> = new Set([1, 2, 3, 6, 7, 9, 10, 11]);

export function dtypeOf(dataType: number): DType | undefined {
  return SUPPORTED_TYPES.has(dataType) ? (TYPE_NAMES[dataType] as DType) : undefined;
}

/** For a message, such as "the type bfloat16". */
export function describeType(dataType: number): string {
  if (dataType === NOT_A_TENSOR) return 'a sequence, map or optional';
  return dataType === SPARSE ? 'a sparse tensor' : `the type ${TYPE_NAMES[dataType] ?? dataType}`;
}
