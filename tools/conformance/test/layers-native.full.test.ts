import { describeConformance } from '../src/index.js';
import { INSTRUCTION_SETS, openNative } from './native.js';

const usual = await openNative(1);
await usual.close();

for (const isa of INSTRUCTION_SETS) {
  const isUsual = isa === usual.info.isa;
  describeConformance({
    name: `cpu-native ${isa}`,
    suite: 'layers',
    open: () => openNative(2, isa),
    optional: true,
    // With one seed, the instruction sets share the reference's results.
    runs: isUsual ? 1 : 0.5,
    sameBitsAs: (isUsual ? [1, 7] : [3]).map((threads) => () => openNative(threads, isa)),
  });
}
