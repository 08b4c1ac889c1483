import type { DType, FloatDType, Layout, Tensor } from '@visionops/core';
import {
  type AnyCase,
  call,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  finite,
  formatShape,
  integer,
  layoutOption,
  optional,
  refuseOption,
  refuseShape,
} from '@visionops/core/operator';
import {
  domainOf,
  type Formula,
  type LoweredOperator,
  lowered,
  reduce,
  reshape,
  type View,
} from '@visionops/core/primitives';
import { MAX_SIZE } from '@visionops/core/recording';
import { type LossOptions, type Reduction, reduced, reduction } from './reduction.js';

/** The options of `crossEntropy`. */
export interface CrossEntropyOptions<D extends DType = DType> extends LossOptions {
  /** `[C]`: what each class's loss is multiplied by. */
  readonly weight?: Tensor<D> | undefined;
  /** A label that adds nothing to the loss, its gradient or the mean's count. Default -100. */
  readonly ignoreIndex?: number | undefined;
  /** The share of each target that is spread over all classes, from 0 (the default) to 1. */
  readonly labelSmoothing?: number | undefined;
  /** Whether the classes are axis 1 (`'NCHW'`, the default) or the last axis, at any rank. */
  readonly layout?: AnyCase<Layout> | undefined;
}

type Inputs = { x: View; target: View; weight?: View };

interface Settings {
  readonly reduction: Reduction;
  readonly ignoreIndex: number | undefined;
  readonly labelSmoothing: number;
  readonly layout: Layout;
}

/** Labels are compared with the classes as floats, and float32 holds whole numbers up to here. */
const MAX_CLASSES = 2 ** 24;
const IGNORED_BY_DEFAULT = -100;

function lower({ x, target, weight }: Inputs, settings: Settings): { y: View } {
  const { ignoreIndex, labelSmoothing, layout } = settings;
  expectDType('x', x, FLOAT_DTYPES);
  expectDType('target', target, ['int64', 'int32', 'uint8', x.dtype]);
  expectDType('weight', weight, [x.dtype]);
  const rank = x.shape.length;
  const axis = layout === 'NCHW' && rank > 1 ? 1 : rank - 1;
  const classes = x.shape[axis];
  if (rank === 0 || classes === 0 || classes > MAX_CLASSES)
    refuseShape(`x must have an axis of 1 to ${MAX_CLASSES} classes, got ${formatShape(x.shape)}`);
  const shape = x.shape.toSpliced(axis, 1);
  const result = { shape, dtype: x.dtype };
  expectShape('weight', weight, [classes], 'one for each class');
  const classWeight = weight && reshape(weight, x.shape.map(() => 1).with(axis, classes));
  const weighted = (value: Formula): Formula => (classWeight ? ['mul', value, classWeight] : value);
  const overClasses = (formula: Formula): View =>
    reshape(reduce(formula, [axis], { shape: x.shape, dtype: domainOf(x.dtype) }), shape);

  // The maximum changes no result, and so needs no gradient.
  const shifted: Formula = ['sub', x, ['differentiateAs', ['amax', x], 0]];
  // What the loss would be if each class in turn were the label.
  const classLoss = weighted(['sub', ['log', ['sum', ['exp', shifted]]], shifted]);
  const lossOf = (terms: Formula): View => {
    if (labelSmoothing === 0) return overClasses(['sum', terms]);
    const spread: Formula = ['mul', classLoss, labelSmoothing / classes];
    return overClasses(['sum', ['add', ['mul', terms, 1 - labelSmoothing], spread]]);
  };

  if (target.dtype === x.dtype) {
    expectShape('target', target, x.shape, 'a float target holds probabilities; labels are integers');
    if (ignoreIndex !== undefined)
      refuseOption('ignoreIndex', 'absent with probabilities for a target', ignoreIndex);
    return { y: reduced(lossOf(['mul', classLoss, target]), result, settings.reduction) };
  }

  expectShape('target', target, shape, `a label for each row of x's ${classes} classes`);
  const isLabel: Formula = ['eq', ['coordinate', axis], reshape(target, x.shape.with(axis, 1))];
  const isIgnored: Formula = ['eq', target, ignoreIndex ?? IGNORED_BY_DEFAULT];
  const isClass: Formula = ['mul', ['le', 0, target], ['lt', target, classes]];
  // A call cannot wait to see its labels, so one that is no class shows in the loss.
  const losses: Formula = [
    'select',
    isIgnored,
    0,
    ['select', isClass, lossOf(['select', isLabel, classLoss, 0]), Number.NaN],
  ];
  const counted = classWeight ? overClasses(['sum', ['select', isLabel, classWeight, 0]]) : 1;
  return { y: reduced(losses, result, settings.reduction, ['select', isIgnored, 0, counted]) };
}

/** The definition of `crossEntropy`. */
export const crossEntropyOp: LoweredOperator<Inputs, { y: View }, CrossEntropyOptions> =
  /* @__PURE__ */ lowered({
    name: 'crossEntropy',
    inputs: { x: 'required', target: 'required', weight: 'option' },
    options: {
      reduction,
      ignoreIndex: /* @__PURE__ */ optional(/* @__PURE__ */ integer(-MAX_SIZE)),
      labelSmoothing: /* @__PURE__ */ optional(/* @__PURE__ */ finite(0, 1), 0),
      layout: layoutOption,
    },
    lower,
  });

/**
 * The mean of `-logSoftmax(x)` at the target. x holds logits, `[N, C, ...]` or `[C]`. `target` holds a label for each
 * row of classes, or else probabilities in x's shape. A label that is no class makes the loss NaN.
 */
export function crossEntropy<D extends DType>(
  x: Tensor<D>,
  target: Tensor<'int64' | 'int32' | 'uint8' | NoInfer<D>>,
  options?: CrossEntropyOptions<NoInfer<D>>,
): Tensor<D & FloatDType> {
  return call(crossEntropyOp, { x, target }, options).y as Tensor<D & FloatDType>;
}
