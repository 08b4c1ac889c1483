/** The largest difference, as a share of the largest expected magnitude. It is NaN if only one side has a NaN. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let difference = 0;
  let magnitude = 0;
  for (let i = 0; i < expected.length; i++) {
    if (!Object.is(actual[i], expected[i]))
      difference = Math.max(difference, Math.abs(actual[i] - expected[i]));
    if (Number.isFinite(expected[i])) magnitude = Math.max(magnitude, Math.abs(expected[i]));
  }
  return difference === 0 ? 0 : difference / magnitude;
}
