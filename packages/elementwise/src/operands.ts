/** Which tensors and plain numbers go together. */
import { type DType, fromFloat16, OpError, toFloat16 } from '@visionops/core';
import { expectDType } from '@visionops/core/operator';
import type { View } from '@visionops/core/primitives';

export { FLOAT_DTYPES as FLOAT, NUMERIC_DTYPES as NUMERIC } from '@visionops/core/operator';

export type Operand = View | number;

export const BOOL: readonly DType[] = ['bool'];

/** Past 2^53, a plain number may not be the integer that was written. */
const RANGES: Partial<Record<DType, readonly [least: number, most: number]>> = {
  bool: [0, 1],
  uint8: [0, 255],
  int8: [-128, 127],
  int32: [-0x8000_0000, 0x7fff_ffff],
  int64: [-0x1f_ffff_ffff_ffff, 0x1f_ffff_ffff_ffff],
};

function expectFit(name: string, value: number, dtype: DType): void {
  const range = RANGES[dtype];
  if (!range || (Number.isInteger(value) && value >= range[0] && value <= range[1])) return;
  const expected = `an integer from ${range[0]} to ${range[1]} to go with ${dtype}`;
  throw new OpError('DTYPE_MISMATCH', `${name} must be ${expected}, got ${value}; cast the tensor first`);
}

/** The one dtype of some operands, which their plain numbers must fit. It is float32 if all are numbers. */
export function dtypeOf(
  operands: Readonly<Record<string, Operand | undefined>>,
  allowed?: readonly DType[],
): DType {
  let dtype: DType | undefined;
  for (const [name, operand] of Object.entries(operands)) {
    if (typeof operand !== 'object') continue;
    expectDType(name, operand, dtype ? [dtype] : (allowed ?? [operand.dtype]));
    dtype = operand.dtype;
  }
  dtype ??= 'float32';
  for (const [name, operand] of Object.entries(operands))
    if (typeof operand === 'number') expectFit(name, operand, dtype);
  return dtype;
}

/** float16 is computed in float32, where a number would never tie with the element that stands for it. */
export function comparable(operand: Operand, dtype: DType): Operand {
  return typeof operand === 'number' && dtype === 'float16' ? fromFloat16(toFloat16([operand]))[0] : operand;
}
