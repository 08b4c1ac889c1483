import { describeConformance } from '../src/index.js';
import { openNative } from './native.js';

describeConformance({
  name: 'cpu-native',
  open: () => openNative(2),
  runs: 0.1,
  sameBitsAs: [() => openNative(3)],
});
