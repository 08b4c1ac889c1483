import { expect, test } from 'vitest';
import { describeConformance } from '../src/index.js';
import { INSTRUCTION_SETS, openNative } from './native.js';

const usual = await openNative(1);
await usual.close();

test.each(INSTRUCTION_SETS)('%s is built', async (isa) => {
  await openNative(1, isa).then(
    (device) => device.close(),
    (error) => expect(error.message).toContain('but this CPU runs'),
  );
});

for (const isa of INSTRUCTION_SETS) {
  const isUsual = isa === usual.info.isa;
  describeConformance({
    name: `cpu-native ${isa}`,
    open: () => openNative(2, isa),
    optional: true,
    // The usual one has had its stated cases, and those of the first seed, in cpu-native.test.ts.
    only: isUsual ? /^(?!golden|edge|queue)/ : /./,
    seed: 2,
    // The instruction sets share their source, so one of them is tried harder.
    runs: isUsual ? 0.5 : 0.25,
    sameBitsAs: (isUsual ? [1, 3, 7] : [3]).map((threads) => () => openNative(threads, isa)),
  });
}
