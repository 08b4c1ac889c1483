/** For authors of operators: the definition, option parsers, shape checks, and the call into a device. */
export { call, callBackward, type Gradients, type Only, type Want } from '../runtime/call.js';
export { asCaller } from '../values/errors.js';
export {
  checkSize,
  elementCount,
  formatShape,
  type Shape,
  type TensorSpec,
} from '../values/shape.js';
export type { Each, GradientRule, Operator, Resolved, Values } from './definition.js';
export { type Image, image, imageOf, layoutOption, planeStart, shapeOf } from './image.js';
export {
  type AnyCase,
  finite,
  flag,
  integer,
  type OptionSchema,
  oneOf,
  optional,
  type PairOption,
  type Parser,
  pair,
  parseOptions,
  real,
  refuseOption,
  scalar,
} from './options.js';
export {
  differ,
  expectDType,
  expectRank,
  expectShape,
  FLOAT_DTYPES,
  knownOr,
  NUMERIC_DTYPES,
  refuseShape,
} from './specs.js';
