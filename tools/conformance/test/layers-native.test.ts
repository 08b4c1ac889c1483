import { describeConformance } from '../src/index.js';
import { openNative } from './native.js';

// The reference takes nearly all the time, so the large cases are left to the full part.
describeConformance({
  name: 'cpu-native',
  suite: 'layers',
  open: () => openNative(2),
  runs: 0.2,
  only: /^(?!large)/,
  sameBitsAs: [() => openNative(3)],
});
