/** `planted.js ADDON FAULT` runs a kernel of sanitized-kernels.cc, and prints how its read ended. */
import { temporalShift } from '@visionops/temporal-shift';
import { open } from './open.js';

const [file, instructionSet] = process.argv.slice(2);
const device = await open(file, { instructionSet });
// Its size class leaves room behind the margin.
const y = temporalShift(device.zeros([1, 1, 1, 1025]), { segments: 1 });
console.log(
  await y.read().then(
    () => 'read',
    (error) => error.message,
  ),
);
await device.close();
