/** The value of a command-line flag, from 1 to `most`. */
export function wholeNumber(flag: string, given: string, most: number): number {
  if (/^\d+$/.test(given) && Number(given) >= 1 && Number(given) <= most) return Number(given);
  throw new Error(`${flag} must be a whole number from 1 to ${most}, got '${given}'`);
}
