import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { emulatedDriver, lacking, run } from '../../../../backends/cuda/test/support.js';
import { unavailable as noWasm } from '../../../../backends/wasm/test/support.js';
import { unavailable } from '../../../../backends/webgpu/test/support.js';
import { TOPICS } from './index.js';

export interface Conditions {
  readonly env?: object;
  /** The most memory that the process may take, in KiB. */
  readonly dataLimit?: number;
}

/** The JSON that a script prints in a process of its own, where cuda finds the emulated driver. */
export async function outputOf(
  skip,
  backend: string,
  [script, ...args]: [URL, ...string[]],
  conditions?: Conditions,
) {
  if (backend === 'webgpu' && unavailable) lacking(skip, unavailable);
  if (backend === 'wasm' && noWasm) lacking(skip, noWasm);
  const driver = backend === 'cuda' && { ...(await emulatedDriver(skip)), VISIONOPS_CUDA_GUARD: '0' };
  const node = [process.execPath, '--import', 'tsx', fileURLToPath(script), ...args];
  const limit = conditions?.dataLimit;
  const [command, ...rest] = limit ? ['sh', '-c', `ulimit -d ${limit} && exec "$@"`, 'sh', ...node] : node;
  const { status, stdout, stderr } = await run(command, rest, { ...driver, ...conditions?.env });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Declares a test for each scenario of a topic. They share one process, whose crash fails them all. */
export function describeScenarios(topic: keyof typeof TOPICS, backend: string, conditions?: Conditions) {
  const child = new URL('child.ts', import.meta.url);
  let outcomes: Record<string, string> | undefined;
  describe(backend, () => {
    test.for(Object.keys(TOPICS[topic]))('%s', async (title, { skip }) => {
      outcomes ??= await outputOf(skip, backend, [child, topic, backend], conditions);
      expect(outcomes[title]).toBe('passed');
    });
  });
}
