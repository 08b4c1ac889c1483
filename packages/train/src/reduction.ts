/** How a loss makes one number of many. */
import { type AnyCase, elementCount, oneOf, optional, type Parser } from '@visionops/core/operator';
import { type Formula, indices, map, reduce, reshape, type View } from '@visionops/core/primitives';

export type Reduction = 'mean' | 'sum' | 'none';

/** The options of `mseLoss` and `l1Loss`. */
export interface LossOptions {
  /** `'mean'` (the default) and `'sum'` give a tensor of rank 0, and `'none'` each element's loss. */
  readonly reduction?: AnyCase<Reduction> | undefined;
}

export const reduction: Parser<Reduction> = /* @__PURE__ */ optional<Reduction, Reduction>(
  /* @__PURE__ */ oneOf('mean', 'sum', 'none'),
  'mean',
);

/** The result, from `losses` that have the shape `like`, and in its dtype. A mean divides by the sum of `weights`. */
export function reduced(
  losses: Formula,
  { shape, dtype }: Pick<View, 'shape' | 'dtype'>,
  how: Reduction,
  weights?: Formula,
): View {
  if (how === 'none') return map(losses, { shape, dtype });
  const total: Formula = ['sum', losses];
  const mean: Formula = ['div', total, weights === undefined ? elementCount(shape) : ['sum', weights]];
  return reshape(reduce(how === 'sum' ? total : mean, indices(shape.length), { shape, dtype }), []);
}
