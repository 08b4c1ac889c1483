import type { Device, DType, Tensor } from '@visionops/core';
import { asCaller, checkSize, elementCount, parseOptions } from '@visionops/core/operator';
import { asAsyncCaller, checkDevice } from './arguments.js';
import {
  byteLength,
  bytesPerElement,
  download,
  type LoadOptions,
  type LoadSettings,
  loadSchema,
  upload,
  withMemory,
} from './elements.js';
import { type Bytes, bytesOf, checkSavable, newFile } from './file.js';
import { type Contents, encodeHeader, parseFile } from './npy-header.js';

/** The array's bytes, row-major and little-endian. */
function inOurOrder({ type, shape, bigEndian, fortranOrder, data }: Contents): Uint8Array {
  if (!bigEndian && !fortranOrder) return data;
  const width = bytesPerElement(type);
  // Widths are powers of two, so this mask reverses a byte's place in its element.
  const reversal = bigEndian ? width - 1 : 0;
  const sizes = fortranOrder ? shape : [elementCount(shape)];
  const strides = sizes.map((_, axis) => byteLength(type, sizes.slice(0, axis)));
  const position = sizes.map(() => 0);
  const bytes = withMemory(() => new Uint8Array(data.length));
  for (let from = 0, to = 0; to < bytes.length; to += width) {
    for (let byte = 0; byte < width; byte++) bytes[to + byte] = data[from + (byte ^ reversal)];
    for (let axis = sizes.length - 1; axis >= 0; axis--) {
      from += strides[axis];
      if (++position[axis] < sizes[axis]) break;
      from -= strides[axis] * sizes[axis];
      position[axis] = 0;
    }
  }
  return bytes;
}

export function uploadNpy(device: Device, file: Uint8Array, settings: LoadSettings): Tensor {
  const contents = parseFile(file);
  const { type, shape } = contents;
  checkSize('the array', shape);
  return upload(device, { type, shape, bytes: inOurOrder(contents) }, settings);
}

/** Copies the array of a NumPy .npy file to `device`. */
export function loadNpy<D extends DType = DType>(
  device: Device,
  bytes: Bytes,
  options?: LoadOptions<D>,
): Tensor<NoInfer<D>> {
  return asCaller('loadNpy', () => {
    checkDevice(device);
    const settings = parseOptions(loadSchema, options);
    return uploadNpy(device, bytesOf(bytes), settings) as Tensor<D>;
  });
}

/** A NumPy .npy file of the tensor's values as of this call. */
export function saveNpy(tensor: Tensor): Promise<Uint8Array<ArrayBuffer>> {
  return asAsyncCaller('saveNpy', async () => {
    checkSavable('tensor', tensor);
    const header = encodeHeader(tensor.dtype, tensor.shape);
    const file = newFile(header, byteLength(tensor.dtype, tensor.shape));
    await download(tensor, file, header.length);
    return file;
  });
}
