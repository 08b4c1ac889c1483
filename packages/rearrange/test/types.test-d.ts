import type { Tensor } from '@visionops/core';
import { concat, gather, split } from '@visionops/rearrange';
import { expectTypeOf, test } from 'vitest';

declare const x: Tensor<'float16'>;
declare const bytes: Tensor<'uint8'>;

test('dtypes are kept, and options are checked', () => {
  expectTypeOf(concat(split(bytes, { sizes: 2 }))).toEqualTypeOf<typeof bytes>();
  // @ts-expect-error the option is axis
  concat([x, x], { dim: 1 });
  // @ts-expect-error an index is int64 or int32
  gather(x, bytes);
});
