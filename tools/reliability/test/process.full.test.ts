/** Devices, worker threads and the end of the process. programs/life.js has the scenarios. */
import { describe, expect, test } from 'vitest';
import { emulatedDriver, lacking } from '../../../backends/cuda/test/support.js';
import { unavailable as noWasm } from '../../../backends/wasm/test/support.js';
import { unavailable } from '../../../backends/webgpu/test/support.js';
import { PLUGINS } from '../../conformance/src/plugins.js';
import { launch } from './programs/launch.js';

describe.for(Object.keys(PLUGINS))('%s', (backend) => {
  async function play(skip, scenario: string, expected: number) {
    if (backend === 'webgpu' && unavailable) lacking(skip, unavailable);
    if (backend === 'wasm' && noWasm) lacking(skip, noWasm);
    const env = backend === 'cuda' ? await emulatedDriver(skip) : {};
    const { status, stderr } = await launch(env, 'life.js', backend, scenario);
    expect(status, stderr).toBe(expected);
    return stderr;
  }

  test('devices that run at once give the right answers, and leave no thread', ({ skip }) =>
    play(skip, 'crowd', 0));

  // webgpu does not start in a worker thread, which its own tests check.
  if (backend !== 'webgpu') {
    test('workers that are terminated, exit or throw in mid-work leave the process running', ({ skip }) =>
      play(skip, 'terminate', 0));
  }

  test('process.exit() with work queued gives its own status', ({ skip }) => play(skip, 'exit', 7));

  test('a failed read that nothing awaits is an ordinary unhandled rejection', async ({ skip }) => {
    expect(await play(skip, 'unawaited', 1)).toMatch(/OpError: tensor\.read.*code: 'INVALID_ARGUMENT'/s);
  });
});
