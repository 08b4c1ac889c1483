/** Arithmetic, logic and comparisons of two operands, which broadcast. */
import {
  type Binary,
  type BinaryOp,
  binary,
  binaryOp,
  type Comparison,
  comparison,
  comparisonOp,
} from './forms.js';
import { extremumOf, powerOf, remainderOf } from './formulas.js';
import { BOOL, NUMERIC } from './operands.js';

/** The definition of `add`. */
export const addOp: BinaryOp = /* @__PURE__ */ binaryOp('add', NUMERIC, (a, b) => ['add', a, b]);
/** a + b. */
export const add: Binary = /* @__PURE__ */ binary(addOp);

/** The definition of `sub`. */
export const subOp: BinaryOp = /* @__PURE__ */ binaryOp('sub', NUMERIC, (a, b) => ['sub', a, b]);
/** a - b. */
export const sub: Binary = /* @__PURE__ */ binary(subOp);

/** The definition of `mul`. */
export const mulOp: BinaryOp = /* @__PURE__ */ binaryOp('mul', NUMERIC, (a, b) => ['mul', a, b]);
/** a * b. */
export const mul: Binary = /* @__PURE__ */ binary(mulOp);

/** The definition of `div`. */
export const divOp: BinaryOp = /* @__PURE__ */ binaryOp('div', NUMERIC, (a, b) => ['div', a, b]);
/** a / b. Integers truncate toward 0, and give 0 where b is 0. */
export const div: Binary = /* @__PURE__ */ binary(divOp);

/** The definition of `fmod`. */
export const fmodOp: BinaryOp = /* @__PURE__ */ binaryOp('fmod', NUMERIC, (a, b) => ['rem', a, b]);
/** The remainder of a / b with a's sign, as JavaScript's `%`. */
export const fmod: Binary = /* @__PURE__ */ binary(fmodOp);

/** The definition of `remainder`. */
export const remainderOp: BinaryOp = /* @__PURE__ */ binaryOp('remainder', NUMERIC, remainderOf);
/** The remainder of a / b with b's sign, as Python's `%`. */
export const remainder: Binary = /* @__PURE__ */ binary(remainderOp);

/** The definition of `pow`. */
export const powOp: BinaryOp = /* @__PURE__ */ binaryOp('pow', NUMERIC, powerOf);
/** a to the power b. */
export const pow: Binary = /* @__PURE__ */ binary(powOp);

/** The definition of `maximum`. */
export const maximumOp: BinaryOp = /* @__PURE__ */ binaryOp('maximum', NUMERIC, (a, b, dtype) =>
  extremumOf('max', a, b, dtype),
);
/** The larger of a and b, or NaN if either is. */
export const maximum: Binary = /* @__PURE__ */ binary(maximumOp);

/** The definition of `minimum`. */
export const minimumOp: BinaryOp = /* @__PURE__ */ binaryOp('minimum', NUMERIC, (a, b, dtype) =>
  extremumOf('min', a, b, dtype),
);
/** The smaller of a and b, or NaN if either is. */
export const minimum: Binary = /* @__PURE__ */ binary(minimumOp);

/** The definition of `logicalAnd`. */
export const logicalAndOp: BinaryOp = /* @__PURE__ */ binaryOp('logicalAnd', BOOL, (a, b) => ['min', a, b]);
/** a and b, for bools. */
export const logicalAnd: Binary = /* @__PURE__ */ binary(logicalAndOp);

/** The definition of `logicalOr`. */
export const logicalOrOp: BinaryOp = /* @__PURE__ */ binaryOp('logicalOr', BOOL, (a, b) => ['max', a, b]);
/** a or b, for bools. */
export const logicalOr: Binary = /* @__PURE__ */ binary(logicalOrOp);

/** The definition of `logicalXor`. */
export const logicalXorOp: BinaryOp = /* @__PURE__ */ binaryOp('logicalXor', BOOL, (a, b) => ['sub', a, b]);
/** Either a or b but not both, for bools. */
export const logicalXor: Binary = /* @__PURE__ */ binary(logicalXorOp);

/** The definition of `eq`. */
export const eqOp: BinaryOp = /* @__PURE__ */ comparisonOp('eq', (a, b) => ['eq', a, b]);
/** Whether a equals b. NaN equals nothing. */
export const eq: Comparison = /* @__PURE__ */ comparison(eqOp);

/** The definition of `ne`. */
export const neOp: BinaryOp = /* @__PURE__ */ comparisonOp('ne', (a, b) => ['eq', ['eq', a, b], 0]);
/** Whether a differs from b. NaN differs from everything. */
export const ne: Comparison = /* @__PURE__ */ comparison(neOp);

/** The definition of `lt`. */
export const ltOp: BinaryOp = /* @__PURE__ */ comparisonOp('lt', (a, b) => ['lt', a, b]);
/** Whether a < b. */
export const lt: Comparison = /* @__PURE__ */ comparison(ltOp);

/** The definition of `le`. */
export const leOp: BinaryOp = /* @__PURE__ */ comparisonOp('le', (a, b) => ['le', a, b]);
/** Whether a <= b. */
export const le: Comparison = /* @__PURE__ */ comparison(leOp);

/** The definition of `gt`. */
export const gtOp: BinaryOp = /* @__PURE__ */ comparisonOp('gt', (a, b) => ['lt', b, a]);
/** Whether a > b. */
export const gt: Comparison = /* @__PURE__ */ comparison(gtOp);

/** The definition of `ge`. */
export const geOp: BinaryOp = /* @__PURE__ */ comparisonOp('ge', (a, b) => ['le', b, a]);
/** Whether a >= b. */
export const ge: Comparison = /* @__PURE__ */ comparison(geOp);
