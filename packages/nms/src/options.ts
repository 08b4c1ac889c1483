import {
  type AnyCase,
  finite,
  integer,
  type OptionSchema,
  oneOf,
  optional,
  type Parser,
  refuseOption,
} from '@visionops/core/operator';

/**
 * A box's four numbers: its least and greatest corners, its least corner and size, its centre and size, or any
 * two opposite corners.
 */
export type BoxFormat = 'xyxy' | 'xywh' | 'cxcywh' | 'diagonal';

/** The options of `nms` and `batchedNms`. */
export interface NmsOptions {
  /** A box is dropped if its intersection over union with a kept one is above this. From 0 to 1. */
  readonly iouThreshold: number;
  /** The length of `indices`. Default: the number of boxes. */
  readonly maxOutputs?: number | undefined;
  /** Only boxes with a score above this take part. By default all do. */
  readonly scoreThreshold?: number | undefined;
  /** Default `'xyxy'`. */
  readonly boxFormat?: AnyCase<BoxFormat> | undefined;
}

export interface NmsSettings {
  readonly iouThreshold: number;
  readonly maxOutputs: number | undefined;
  readonly scoreThreshold: number | undefined;
  readonly boxFormat: BoxFormat;
}

const parseScore: Parser<number> = (value, name) =>
  typeof value === 'number' && !Number.isNaN(value) ? value : refuseOption(name, 'a number', value);

export const schema: OptionSchema<NmsSettings> = {
  iouThreshold: finite(0, 1),
  maxOutputs: optional(integer(0)),
  scoreThreshold: optional(parseScore),
  boxFormat: optional(oneOf('xyxy', 'xywh', 'cxcywh', 'diagonal'), 'xyxy' as const),
};
