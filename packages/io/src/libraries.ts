/** The tensors of onnxruntime and TensorFlow.js, known by their members alone. */
import { type ArrayOf, type Device, type DType, OpError, type Tensor } from '@visionops/core';
import { asCaller, expectDType, parseOptions, type Shape } from '@visionops/core/operator';
import { asAsyncCaller, checkDevice, checkTensor, classOf, quote, refuseArgument } from './arguments.js';
import {
  arrayNameOf,
  arrayOf,
  isElementType,
  type LoadOptions,
  type LoadSettings,
  loadSchema,
  upload,
  valuesOf,
} from './elements.js';
import { bytesOf } from './file.js';

/** What `fromOnnx` uses of an onnxruntime tensor. */
export interface OnnxTensor {
  readonly type: string;
  readonly dims: Shape;
  readonly data: unknown;
}

/** What `fromTfjs` uses of a TensorFlow.js tensor. */
export interface TfjsTensor {
  readonly dtype: string;
  readonly shape: Shape;
  data(): Promise<unknown>;
}

function fromArray(
  device: Device,
  type: string,
  data: unknown,
  shape: Shape,
  settings: LoadSettings,
): Tensor {
  if (!isElementType(type)) throw new OpError('DTYPE_MISMATCH', `unsupported dtype ${quote(type)}`);
  const isNativeHalf = type === 'float16' && classOf(data) === 'Float16Array';
  if (classOf(data) !== arrayNameOf(type) && !isNativeHalf) {
    throw new OpError('DTYPE_MISMATCH', `${type} data must be ${arrayNameOf(type)}, got ${classOf(data)}`);
  }
  return upload(device, { type, shape, bytes: bytesOf(data as ArrayBufferView) }, settings);
}

function dataOf(source: OnnxTensor): unknown {
  try {
    return source.data;
  } catch (cause) {
    const message = 'source is disposed, or on the GPU; for the latter, await its getData() first';
    throw new OpError('INVALID_ARGUMENT', message, { cause });
  }
}

/** Copies an onnxruntime tensor to `device`. */
export function fromOnnx<D extends DType = DType>(
  device: Device,
  source: OnnxTensor,
  options?: LoadOptions<D>,
): Tensor<NoInfer<D>> {
  return asCaller('fromOnnx', () => {
    checkDevice(device);
    if (typeof source?.type !== 'string' || !Array.isArray(source.dims)) {
      refuseArgument('source', 'an onnxruntime tensor, with type, data and dims', source);
    }
    const settings = parseOptions(loadSchema, options);
    return fromArray(device, source.type, dataOf(source), source.dims, settings) as Tensor<D>;
  });
}

/** The arguments that make an onnxruntime tensor: `new ort.Tensor(...(await toOnnx(tensor)))`. */
export function toOnnx<D extends DType>(
  tensor: Tensor<D>,
): Promise<[type: D, data: ArrayOf<D>, dims: number[]]> {
  return asAsyncCaller('toOnnx', async () => {
    checkTensor('tensor', tensor);
    return [tensor.dtype, await tensor.read(), [...tensor.shape]];
  });
}

/** Copies a TensorFlow.js tensor to `device`, with its axes as they are: usually `'NHWC'`. */
export function fromTfjs<D extends DType = DType>(
  device: Device,
  source: TfjsTensor,
  options?: LoadOptions<D>,
): Promise<Tensor<NoInfer<D>>> {
  return asAsyncCaller('fromTfjs', async () => {
    checkDevice(device);
    if (typeof source?.data !== 'function' || typeof source.dtype !== 'string') {
      refuseArgument('source', 'a TensorFlow.js tensor, with dtype, shape and data()', source);
    }
    const settings = parseOptions(loadSchema, options);
    return fromArray(device, source.dtype, await source.data(), source.shape, settings) as Tensor<D>;
  });
}

/**
 * The arguments that make a TensorFlow.js tensor: `tf.tensor(...(await toTfjs(tensor)))`.
 * float16, int8 and uint8 are widened. float64 and int64 are refused, since they would lose digits.
 */
export function toTfjs(tensor: Tensor<'bool'>): Promise<[values: Uint8Array, shape: number[], dtype: 'bool']>;
export function toTfjs(
  tensor: Tensor,
): Promise<[values: Float32Array | Int32Array, shape: number[], dtype: 'float32' | 'int32']>;
export function toTfjs(tensor: Tensor): Promise<[values: ArrayOf<DType>, shape: number[], dtype: DType]> {
  return asAsyncCaller('toTfjs', async () => {
    checkTensor('tensor', tensor);
    expectDType('tensor', tensor, ['float32', 'float16', 'int32', 'int8', 'uint8', 'bool']);
    const number = tensor.dtype.startsWith('float') ? 'float32' : 'int32';
    const dtype = tensor.dtype === 'bool' ? 'bool' : number;
    return [arrayOf(dtype, valuesOf(tensor.dtype, await tensor.read())), [...tensor.shape], dtype];
  });
}
