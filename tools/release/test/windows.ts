/** The Windows binary, under Wine. */
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fromConda } from '../src/conda.js';
import { write } from '../src/workspace.js';
import {
  allOf,
  binaryOf,
  ENTRY_POINTS,
  expectConformance,
  expectRuntimeToWork,
  installFor,
  llvm,
} from './platforms.js';
import { emptyFolder, expectJobToRun, run } from './support.js';

/** Node under Wine cannot use a pipe, so its output goes through files. The overrides keep Wine from downloading. */
const WINE = `
  here=$(dirname "$0")
  export WINEPREFIX="$here/prefix" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
  "$@" </dev/null >"$here/out" 2>"$here/err"
  status=$?
  cat "$here/out"; cat "$here/err" >&2; exit $status`;

export function describeWindows(packed: string) {
  describe('win32-x64', () => {
    const folder = emptyFolder('wine');
    const script = join(folder, 'wine.sh');
    const underWine = (program: string) => ['sh', script, 'wine', join(folder, program)];
    const node = underWine('node.exe');
    let project: string;

    beforeAll(async () => {
      write(script, WINE);
      await run(folder, 'sh', [script, 'wine', 'winecfg', '-v', 'win10']);
      const exe = join(await fromConda(['nodejs=20'], { platform: 'win-64' }), 'node.exe');
      copyFileSync(exe, join(folder, 'node.exe'));
      copyFileSync(exe, join(folder, 'Some App.exe'));
      project = await installFor(packed, { os: 'win32', cpu: 'x64' });
    });
    afterAll(() => run(folder, 'sh', [script, 'wineserver', '--wait']));

    test('imports only what Windows 10 comes with, and no program by name', async () => {
      const file = await binaryOf(packed, 'cpu-native-win32-x64');
      const libraries = allOf(await llvm('readobj', '--coff-imports', file), /Name: (.+)/g);
      expect(libraries).toContain('KERNEL32.dll');
      expect(libraries.filter((name) => !/^(KERNEL32|api-ms-win-crt-.+)\.dll$/.test(name))).toEqual([]);
      expect(allOf(await llvm('readobj', '--coff-exports', file), /Name: (.+)/g)).toEqual(ENTRY_POINTS);
    });

    test.for(['node.exe', 'Some App.exe'])('runs in %s', async (program) => {
      await expectJobToRun(project, underWine(program));
    });

    test("works with its system's threads, unwinder and maths", () => expectRuntimeToWork(project, node));

    const flags = readFileSync('/proc/cpuinfo', 'utf8');
    for (const [isa, flag] of Object.entries({ sse2: 'sse2', avx2: 'avx2', avx512: 'avx512vl' }))
      test.for(['operators', 'layers'] as const)(`conforms with ${isa}: %s`, async (suite, { skip }) => {
        skip(!flags.includes(` ${flag} `), `this processor has no ${isa}`);
        const env = { VISIONOPS_CPU_ISA: isa, VISIONOPS_CPU_GUARD: '1' };
        expect(await expectConformance(project, node, { suite, runs: 0.1, env })).toContain(isa);
      });
  });
}
