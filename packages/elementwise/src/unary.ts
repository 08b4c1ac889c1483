/** The usual functions of one tensor. */
import { type Unary, type UnaryOp, unary, unaryOp } from './forms.js';
import { BOOL, FLOAT, NUMERIC } from './operands.js';

/** The definition of `neg`. */
export const negOp: UnaryOp = /* @__PURE__ */ unaryOp('neg', NUMERIC, (x) => ['neg', x]);
/** -x. Integers wrap. */
export const neg: Unary = /* @__PURE__ */ unary(negOp);

/** The definition of `abs`. */
export const absOp: UnaryOp = /* @__PURE__ */ unaryOp('abs', NUMERIC, (x) => ['abs', x]);
/** The magnitude of x. */
export const abs: Unary = /* @__PURE__ */ unary(absOp);

/** The definition of `sign`. */
export const signOp: UnaryOp = /* @__PURE__ */ unaryOp('sign', NUMERIC, (x) => [
  'sub',
  ['lt', 0, x],
  ['lt', x, 0],
]);
/** -1, 0 or 1. NaN gives 0. */
export const sign: Unary = /* @__PURE__ */ unary(signOp);

/** The definition of `square`. */
export const squareOp: UnaryOp = /* @__PURE__ */ unaryOp('square', NUMERIC, (x) => ['mul', x, x]);
/** x times x. */
export const square: Unary = /* @__PURE__ */ unary(squareOp);

/** The definition of `floor`. */
export const floorOp: UnaryOp = /* @__PURE__ */ unaryOp('floor', NUMERIC, (x) => ['floor', x]);
/** x rounded down. */
export const floor: Unary = /* @__PURE__ */ unary(floorOp);

/** The definition of `ceil`. */
export const ceilOp: UnaryOp = /* @__PURE__ */ unaryOp('ceil', NUMERIC, (x) => ['ceil', x]);
/** x rounded up. */
export const ceil: Unary = /* @__PURE__ */ unary(ceilOp);

/** The definition of `round`. */
export const roundOp: UnaryOp = /* @__PURE__ */ unaryOp('round', NUMERIC, (x) => ['round', x]);
/** x rounded to the nearest whole number, and halves to the even one. */
export const round: Unary = /* @__PURE__ */ unary(roundOp);

/** The definition of `trunc`. */
export const truncOp: UnaryOp = /* @__PURE__ */ unaryOp('trunc', NUMERIC, (x) => ['trunc', x]);
/** x rounded toward 0. */
export const trunc: Unary = /* @__PURE__ */ unary(truncOp);

/** The definition of `reciprocal`. */
export const reciprocalOp: UnaryOp = /* @__PURE__ */ unaryOp('reciprocal', FLOAT, (x) => ['div', 1, x]);
/** 1 / x. */
export const reciprocal: Unary = /* @__PURE__ */ unary(reciprocalOp);

/** The definition of `sqrt`. */
export const sqrtOp: UnaryOp = /* @__PURE__ */ unaryOp('sqrt', FLOAT, (x) => ['sqrt', x]);
/** The square root of x. */
export const sqrt: Unary = /* @__PURE__ */ unary(sqrtOp);

/** The definition of `rsqrt`. */
export const rsqrtOp: UnaryOp = /* @__PURE__ */ unaryOp('rsqrt', FLOAT, (x) => ['div', 1, ['sqrt', x]]);
/** 1 / sqrt(x). */
export const rsqrt: Unary = /* @__PURE__ */ unary(rsqrtOp);

/** The definition of `exp`. */
export const expOp: UnaryOp = /* @__PURE__ */ unaryOp('exp', FLOAT, (x) => ['exp', x]);
/** e to the power x. */
export const exp: Unary = /* @__PURE__ */ unary(expOp);

/** The definition of `expm1`. */
export const expm1Op: UnaryOp = /* @__PURE__ */ unaryOp('expm1', FLOAT, (x) => ['expm1', x]);
/** exp(x) - 1, accurate near 0. */
export const expm1: Unary = /* @__PURE__ */ unary(expm1Op);

/** The definition of `log`. */
export const logOp: UnaryOp = /* @__PURE__ */ unaryOp('log', FLOAT, (x) => ['log', x]);
/** The natural logarithm of x. */
export const log: Unary = /* @__PURE__ */ unary(logOp);

/** The definition of `log1p`. */
export const log1pOp: UnaryOp = /* @__PURE__ */ unaryOp('log1p', FLOAT, (x) => ['log1p', x]);
/** log(1 + x), accurate near 0. */
export const log1p: Unary = /* @__PURE__ */ unary(log1pOp);

/** The definition of `sin`. */
export const sinOp: UnaryOp = /* @__PURE__ */ unaryOp('sin', FLOAT, (x) => ['sin', x]);
/** The sine of x, in radians. */
export const sin: Unary = /* @__PURE__ */ unary(sinOp);

/** The definition of `cos`. */
export const cosOp: UnaryOp = /* @__PURE__ */ unaryOp('cos', FLOAT, (x) => ['cos', x]);
/** The cosine of x, in radians. */
export const cos: Unary = /* @__PURE__ */ unary(cosOp);

/** The definition of `erf`. */
export const erfOp: UnaryOp = /* @__PURE__ */ unaryOp('erf', FLOAT, (x) => ['erf', x]);
/** The error function of x. */
export const erf: Unary = /* @__PURE__ */ unary(erfOp);

/** The definition of `logicalNot`. */
export const logicalNotOp: UnaryOp = /* @__PURE__ */ unaryOp('logicalNot', BOOL, (x) => ['eq', x, 0]);
/** Not x, for bools. */
export const logicalNot: Unary = /* @__PURE__ */ unary(logicalNotOp);
