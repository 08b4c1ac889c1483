/** A browser's image, canvas, video or VideoFrame goes through a texture into a buffer, and no script sees its pixels. */
import type { ImageRegion } from '@visionops/core/plugin';
import type { WebGpuBackend } from './backend.js';
import { allOf, withErrorScope } from './error-scope.js';
import type { DeviceBuffer } from './pool.js';

/** GPUTextureUsage.COPY_SRC | COPY_DST | RENDER_ATTACHMENT. A browser may make its copy by drawing. */
const STAGING_USAGE = 0x1 | 0x2 | 0x10;
const PIXEL_BYTES = 4;

function copyTile(
  { device, queue }: WebGpuBackend,
  source: GPUCopyExternalImageSourceInfo,
  size: [width: number, height: number],
  target: DeviceBuffer,
  layout: GPUTexelCopyBufferLayout,
): void {
  const [texture, created] = withErrorScope(device, () =>
    device.createTexture({ size, format: 'rgba8unorm', usage: STAGING_USAGE }),
  );
  try {
    const [, filled] = withErrorScope(device, () =>
      device.queue.copyExternalImageToTexture(source, { texture }, size),
    );
    // An invalid texture would invalidate the others' commands too.
    queue.submit();
    target.scope = allOf([target.scope, created, filled]);
    queue.add({
      reads: [target],
      writes: [target],
      record: (recorder) =>
        recorder.encoder().copyTextureToBuffer({ texture }, { ...layout, buffer: target.chunk.gpu }, size),
    });
    queue.submit();
  } finally {
    texture.destroy();
  }
}

/** As `Backend.importImage`. A region that is larger than a texture can be goes in tiles. */
export function importImage(
  backend: WebGpuBackend,
  image: object,
  { left, top, width, height }: ImageRegion,
  bytesPerRow: number,
): DeviceBuffer {
  const side = backend.device.limits.maxTextureDimension2D;
  const buffer = backend.alloc(height * bytesPerRow);
  try {
    for (let y = 0; y < height; y += side) {
      for (let x = 0; x < width; x += side) {
        const source = { source: image as GPUCopyExternalImageSource, origin: [left + x, top + y] };
        const layout = { offset: y * bytesPerRow + x * PIXEL_BYTES, bytesPerRow };
        copyTile(backend, source, [Math.min(side, width - x), Math.min(side, height - y)], buffer, layout);
      }
    }
    return buffer;
  } catch (error) {
    backend.free(buffer);
    throw error;
  }
}
