/** The entry to WebGPU in a page or a worker. */
export async function findGpu(): Promise<GPU> {
  const { navigator } = globalThis as { navigator?: { gpu?: GPU } };
  if (navigator?.gpu) return navigator.gpu;
  throw new Error('navigator.gpu is missing. Use a browser with WebGPU, on a page from https or localhost');
}

export const NO_ADAPTER_REMEDY: string =
  "Turn on the browser's hardware acceleration, or update the GPU's driver";

/** Runs `body`, which starts a wait for the GPU. A browser's waits cost nothing. */
export function paced<T>(body: () => T): T {
  return body();
}
