// A tensor's values, in a few numbers.

export interface Range {
  readonly least: number;
  readonly most: number;
}

/** The range and the mean of the finite numbers, and how many there are. */
export function summarise(numbers: ArrayLike<number>): Range & { mean: number; finite: number } {
  let [least, most, sum, finite] = [Infinity, -Infinity, 0, 0];
  for (let i = 0; i < numbers.length; i++) {
    const value = numbers[i];
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > most) most = value;
    sum += value;
    finite++;
  }
  return { least, most, mean: sum / finite, finite };
}

export function formatValue(value: number | bigint): string {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return String(value);
  return Math.abs(value) < 1e-3 ? value.toExponential(2) : String(Number(value.toPrecision(4)));
}

export function formatRange({ least, most }: Range): string {
  return least > most ? 'no finite value' : `${formatValue(least)} to ${formatValue(most)}`;
}
