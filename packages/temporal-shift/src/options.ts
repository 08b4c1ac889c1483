import type { Layout } from '@visionops/core';
import {
  type AnyCase,
  finite,
  integer,
  layoutOption,
  type OptionSchema,
  oneOf,
  optional,
} from '@visionops/core/operator';

type Order = 'past-first' | 'future-first';

/** The options of `temporalShiftStep`. */
export interface TemporalShiftStepOptions {
  /** The layout of every tensor. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `temporalShift` and `temporalShiftBackward`. */
export interface TemporalShiftOptions extends TemporalShiftStepOptions {
  /** Frames per clip; it divides the first dimension. */
  readonly segments: number;
  /** The share of channels that moves in each direction, from 0 to 0.5. Default 0.25. */
  readonly shiftRatio?: number | undefined;
  /** Instead of `shiftRatio`: `floor(C / foldDiv)` channels move in each direction, as in the TSM authors' code. */
  readonly foldDiv?: number | undefined;
  /** Which neighbour the first channels take. Default `'past-first'`; the TSM authors use `'future-first'`. */
  readonly order?: AnyCase<Order> | undefined;
}

export interface StepSettings {
  readonly layout: Layout;
}

export interface Settings extends StepSettings {
  readonly segments: number;
  readonly shiftRatio: number | undefined;
  readonly foldDiv: number | undefined;
  readonly order: Order;
}

export const stepSchema: OptionSchema<StepSettings> = { layout: layoutOption };

export const schema: OptionSchema<Settings> = {
  segments: integer(1),
  shiftRatio: optional(finite(0, 0.5)),
  foldDiv: optional(integer(2)),
  order: optional(oneOf('past-first', 'future-first'), 'past-first' as const),
  layout: layoutOption,
};
