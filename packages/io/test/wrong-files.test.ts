import { gzipSync } from 'node:zlib';
import { createDevice } from '@visionops/core';
import { inspectSafetensors, loadNpy, loadSafetensors } from '@visionops/io';
import { describe, expect, test } from 'vitest';
import { fixture, refusal } from './support.js';

const device = await createDevice();
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'ab'.repeat(32)}\nsize 1024\n`;

describe.each([
  ['loadSafetensors', 'native.safetensors', (bytes: Uint8Array) => loadSafetensors(device, bytes)],
  ['inspectSafetensors', 'native.safetensors', inspectSafetensors],
  ['loadNpy', 'npy/float32.npy', (bytes: Uint8Array) => loadNpy(device, bytes)],
])('%s', (caller, name, load) => {
  const good = fixture(name);
  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });

  test.each<[string, string | Uint8Array]>([
    ['a PyTorch checkpoint', fixture('other/checkpoint.pt')],
    ['a Python pickle', fixture('other/legacy.pth')],
    ['a Python pickle', fixture('other/plain.pkl')],
    ['a .npz archive', fixture('other/arrays.npz')],
    ['gzip data', gzipSync(good)],
    ['a Git LFS pointer', POINTER],
    ['a Git LFS pointer', `\ufeff${POINTER.replaceAll('\n', '\r\n')}`],
    ['an HTML or XML page', '\ufeff\n\n<!DOCTYPE html><title>404</title>'],
    ['an HTML or XML page', '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'],
    ['JSON', '{"error":{"message":"Not found"}}'],
    ['JSON', '{\n  "metadata": {},\n  "weight_map": {}\n}'],
    ['plain text', 'Entry not found'],
    ['a file that was re-encoded as text', Buffer.from(`\ufeff${good}`, 'utf16le')],
    ['a file that was re-encoded as text', fixture('npy/float32.npy').toString()],
    ['empty', ''],
    ['empty', detached],
    caller === 'loadNpy'
      ? ['a safetensors file; use loadSafetensors', fixture('native.safetensors')]
      : ['a .npy file; use loadNpy', fixture('npy/float32.npy')],
  ])('names %s', (kind, file) => {
    const message = refusal(() => load(typeof file === 'string' ? Buffer.from(file) : file));
    expect(message).toMatch(new RegExp(`^INVALID_ARGUMENT ${caller}: not a \\S+ file: it is ${kind}`));
  });

  test.each([
    ["'model.safetensors'", 'model.safetensors'],
    ['Promise', Promise.resolve(good)],
    ['Response', new Response('')],
    ['undefined', undefined],
  ])('wants bytes, not %s', (got, value) => {
    expect(refusal(() => load(value as never))).toMatch(
      new RegExp(`bytes must be a file's contents.*got ${got}$`),
    );
  });

  test('refuses every truncation', () => {
    for (let length = 1; length < good.length; length++) {
      expect(refusal(() => load(good.subarray(0, length)))).toMatch(/^INVALID_ARGUMENT .*truncated/);
    }
  });
});

test('a loader wants an open device first', async () => {
  const file = fixture('npy/scalar.npy');
  expect(refusal(() => loadNpy(file as never, file))).toMatch(/^INVALID_ARGUMENT .*device must be a device/);
  const closed = await createDevice();
  await closed.close();
  expect(refusal(() => loadSafetensors(closed, fixture('native.safetensors')))).toMatch(/^DISPOSED /);
});
