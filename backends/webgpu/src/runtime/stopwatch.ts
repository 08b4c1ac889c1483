/** Times commands by the GPU's own clock. Waiting for each in turn would mostly time the wait. */
import { forEach, wgsl } from '../wgsl/shader.js';
import type { WebGpuBackend } from './backend.js';
import { prepare } from './dispatch.js';
import { withErrorScope } from './error-scope.js';
import { QUERY_USAGE } from './flags.js';
import type { DeviceBuffer } from './pool.js';

/** The most that WebGPU lets one query set hold. */
const MAX_STAMPS = 4096;
const STAMP_BYTES = 8;

export function canTime({ device }: WebGpuBackend, laps: number): boolean {
  return device.features.has('timestamp-query') && laps < MAX_STAMPS;
}

/** The milliseconds from each `startLap` of `enqueue` to the next one, or to the end. */
export async function timeLaps(
  backend: WebGpuBackend,
  laps: number,
  enqueue: (startLap: () => void) => void,
): Promise<number[]> {
  const { device, pool, queue } = backend;
  const count = laps + 1;
  const [querySet, cause] = withErrorScope(device, () => device.createQuerySet({ type: 'timestamp', count }));
  const bytes = STAMP_BYTES * count;
  const resolved: DeviceBuffer = { chunk: pool.take(bytes, QUERY_USAGE), bytes };
  // Metal stamps no pass that is empty, as the last would be, and that of a step that starts with a copy or a clear.
  const filler = prepare(backend, forEach(1, 0, wgsl`fn each(index: u32) {}`));
  let started = 0;
  const startLap = (): void => {
    const timestampWrites = { querySet, beginningOfPassWriteIndex: started++ };
    queue.add({
      reads: [resolved],
      writes: [resolved],
      cause,
      record(recorder) {
        recorder.encoder();
        recorder.pass({ timestampWrites });
      },
    });
    filler.run([]);
  };
  const stamps = new BigInt64Array(count);
  try {
    enqueue(startLap);
    startLap();
    queue.add({
      reads: [resolved],
      writes: [resolved],
      record: (recorder) => recorder.encoder().resolveQuerySet(querySet, 0, count, resolved.chunk.gpu, 0),
    });
    await backend.read(resolved, new Uint8Array(stamps.buffer));
  } finally {
    queue.submit();
    backend.free(resolved);
    querySet.destroy();
  }
  // A GPU may reset its clock.
  return Array.from({ length: laps }, (_, lap) => Math.max(0, Number(stamps[lap + 1] - stamps[lap]) / 1e6));
}
