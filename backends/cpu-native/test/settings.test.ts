import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { usesMusl } from '../../addon/src/platform.js';
import { cpuQuota } from '../src/machine.js';

afterEach(() => vi.unstubAllEnvs());

test.each([{ threads: 0 }, { threads: 1.5 }, { threads: 1025 }, { thread: 2 }])(
  '%o is refused',
  (options) => {
    expect(() => cpuNative(options)).toThrow(
      expect.objectContaining({
        code: 'INVALID_OPTION',
        message: expect.stringMatching(/^cpuNative: .*threads/),
      }),
    );
  },
);

test('an instruction set that the CPU lacks is named, with those that it has', async () => {
  vi.stubEnv('VISIONOPS_CPU_ISA', 'mmx');
  await expect(createDevice(cpuNative())).rejects.toMatchObject({
    code: 'BACKEND_UNAVAILABLE',
    message: expect.stringMatching(/'mmx', but this CPU runs .*(sse2|neon)/),
  });
});

test.each([
  ['no control groups', {}, Number.POSITIVE_INFINITY],
  [
    'no quota',
    { 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': 'max 100000\n' },
    Number.POSITIVE_INFINITY,
  ],
  ['a container', { 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': '150000 100000\n' }, 1.5],
  [
    'a stricter parent',
    {
      'proc/self/cgroup': '0::/a/b\n',
      'sys/fs/cgroup/a/cpu.max': '200000 100000\n',
      'sys/fs/cgroup/a/b/cpu.max': '400000 100000\n',
    },
    2,
  ],
  [
    'version 1',
    {
      'proc/self/cgroup': '5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '300000\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
    },
    3,
  ],
])('the CPU quota with %s', (_, files, expected) => {
  const root = mkdtempSync(join(tmpdir(), 'visionops-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(cpuQuota(root)).toBe(expected);
});

test.each([
  ['Debian', '/usr/lib/x86_64-linux-gnu/libc.so.6', false],
  ['RHEL 8', '/usr/lib64/libc-2.28.so', false],
  ['glibc upgraded under the process', '/usr/lib/libc.so.6 (deleted)', false],
  ['Alpine', '/lib/ld-musl-x86_64.so.1', true],
  ['Void', '/usr/lib/libc.so', true],
])('the C library of %s is told from its file', (_, library, expected) => {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const maps = join(folder, 'maps');
  expect(usesMusl(maps)).toBe(false);
  const files = ['/home/musl/bin/node', '/usr/lib/libcrypto.so.3', library];
  writeFileSync(maps, files.map((file) => `7f00-7f10 r-xp 00000000 fe:00 1234    ${file}\n`).join(''));
  expect(usesMusl(maps)).toBe(expected);
});
