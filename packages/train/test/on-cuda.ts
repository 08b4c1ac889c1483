import { createDevice } from '@visionops/core';
import { cuda } from '@visionops/cuda';
import { checksIn } from './checks.js';

const device = await createDevice(cuda());
let passed = 0;
for (const dtype of ['float32', 'float16', 'float64'] as const) {
  for (const { title, run } of checksIn(dtype)) {
    await run(device, dtype).then(
      () => passed++,
      (error) => console.error(`${dtype} ${title}: ${error.message}`),
    );
  }
}
console.log(`${passed} passed`);
await device.close();
