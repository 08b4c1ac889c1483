const SMALLEST_NORMAL = 2 ** -14;
const SUBNORMAL_STEP = 2 ** -24;
/** Halfway between the largest float16, 65504, and the power of two above it. */
const OVERFLOW = 65520;

/** The spacing of float16 values, by exponent field. */
const STEPS = Float64Array.from({ length: 31 }, (_, field) => 2 ** (Math.max(field, 1) - 25));

function roundHalfToEven(value: number): number {
  // Doubles this large have no fraction, so the addition itself rounds.
  return value + 2 ** 52 - 2 ** 52;
}

function encode(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= OVERFLOW) return sign | 0x7c00;
  if (magnitude < SMALLEST_NORMAL) return sign | roundHalfToEven(magnitude / SUBNORMAL_STEP);
  const field = 32 - Math.clz32(magnitude / SMALLEST_NORMAL);
  // The significand's leading 1 lands in the exponent field, and so does a carry out of rounding.
  return sign | (((field - 1) << 10) + roundHalfToEven(magnitude / STEPS[field]));
}

function decode(bits: number): number {
  const field = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const sign = bits & 0x8000 ? -1 : 1;
  if (field === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (field ? 0x400 + fraction : fraction) * STEPS[field];
}

/** Rounds each value to the nearest float16 (ties to even), and returns the bits. */
export function toFloat16(values: ArrayLike<number>): Uint16Array {
  const bits = new Uint16Array(values.length);
  for (let i = 0; i < bits.length; i++) bits[i] = encode(values[i]);
  return bits;
}

/** The exact values of float16 bits. */
export function fromFloat16(bits: Uint16Array): Float32Array {
  const values = new Float32Array(bits.length);
  for (let i = 0; i < values.length; i++) values[i] = decode(bits[i]);
  return values;
}
