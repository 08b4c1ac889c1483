import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadAddon } from '@visionops/addon/internal';
import { expect, onTestFinished, test } from 'vitest';
import { PLUGINS } from '../../conformance/src/plugins.js';
import { describeScenarios } from './scenarios/describe.js';

for (const backend in PLUGINS) describeScenarios('misuse', backend);

function loading(name: string, contents: string | Buffer) {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  // Windows cannot remove a binary that is loaded.
  onTestFinished(() => (process.platform === 'win32' ? undefined : rmSync(folder, { recursive: true })));
  writeFileSync(join(folder, name), contents);
  return () => loadAddon(pathToFileURL(join(folder, name)), 'Build it');
}

const unavailable = (reason: string) =>
  expect.objectContaining({ code: 'BACKEND_UNAVAILABLE', message: expect.stringContaining(reason) });

// macOS refuses a changed binary itself, by its signature.
test.skipIf(process.platform === 'darwin')('a native binary of another version is refused', () => {
  const file = new URL('../../../backends/cpu-native/dist/visionops.node', import.meta.url);
  const { version } = loadAddon(file, '');
  const [binary, other] = [readFileSync(file), version.replace(/\d/g, '0')];
  binary.write(other, binary.indexOf(version));
  expect(loading('visionops.node', binary)).toThrow(
    unavailable(`(the binary is from ${other}, and this is ${version}). Build it`),
  );
});

test('so is a module with no version, and a file that is no binary', () => {
  expect(loading('other.cjs', 'exports.NativeDevice = class {}')).toThrow(unavailable('from something else'));
  expect(loading('visionops.node', 'text')).toThrow(unavailable('did not load'));
});
