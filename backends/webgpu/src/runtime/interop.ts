/** Sharing GPU memory with other code, with no copy. */
import { type Device, type DType, OpError, type Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { backendOf, bufferOf, tensorOn } from '@visionops/core/plugin';
import { BACKEND_NAME, type WebGpuBackend } from './backend.js';
import { TENSOR_USAGE } from './flags.js';
import { type DeviceBuffer, roundUp } from './pool.js';

function webGpuBackendOf(device: Device): WebGpuBackend {
  const backend = backendOf(device);
  if (device.backend === BACKEND_NAME) return backend as WebGpuBackend;
  throw new OpError(
    'DEVICE_MISMATCH',
    `the device's backend must be '${BACKEND_NAME}', got '${device.backend}'`,
  );
}

/** The GPUDevice that a webgpu device runs on. */
export function gpuDeviceOf(device: Device): GPUDevice {
  return asCaller('gpuDeviceOf', () => webGpuBackendOf(device).device);
}

/**
 * A tensor on the start of your `buffer`, which must be of the same GPUDevice and have the usages STORAGE,
 * COPY_SRC and COPY_DST. It stays yours: nothing here destroys it. Each call on the tensor is submitted before
 * it returns, so it sees what you submitted earlier, and you may change or destroy the buffer afterwards.
 */
export function fromGpuBuffer<D extends DType = 'float32'>(
  device: Device,
  buffer: GPUBuffer,
  shape: readonly number[],
  dtype?: D,
): Tensor<NoInfer<D>> {
  return asCaller('fromGpuBuffer', () => {
    const { pool, queue } = webGpuBackendOf(device);
    // GPUBuffer is no global in Node.
    const isBuffer: boolean = buffer instanceof queue.uniforms.gpu.constructor;
    if (!isBuffer || (buffer.usage & TENSOR_USAGE) !== TENSOR_USAGE) {
      throw new OpError(
        'INVALID_ARGUMENT',
        'buffer must be a GPUBuffer with the usages STORAGE, COPY_SRC and COPY_DST',
      );
    }
    return tensorOn(device, shape, dtype ?? ('float32' as D), (bytes): DeviceBuffer => {
      pool.checkSize('the tensor', bytes);
      const needed = roundUp(bytes, 4) || 16;
      if (buffer.size >= needed) return { chunk: { gpu: buffer }, bytes, shared: true };
      throw new OpError(
        'SHAPE_MISMATCH',
        `buffer must have ${needed} bytes for shape [${shape.join(', ')}], got ${buffer.size}`,
      );
    });
  });
}

/**
 * The buffer whose first bytes are a tensor's values, with all work on it submitted. It stays the tensor's, and
 * is destroyed when the tensor is disposed. Until then you may read and write it, as with `fromGpuBuffer`.
 */
export function gpuBufferOf(tensor: Tensor): GPUBuffer {
  return asCaller('gpuBufferOf', () => {
    const buffer = bufferOf(tensor) as DeviceBuffer;
    const backend = webGpuBackendOf(tensor.device);
    buffer.shared = true;
    backend.forgetPacked(buffer);
    backend.queue.submit();
    return buffer.chunk.gpu;
  });
}
