const BLANK = 0;
/** The recogniser spreads a space over the steps of a gap, so that it often wins none. */
const SPACE_THRESHOLD = 0.1;

export interface Reading {
  readonly text: string;
  /** The mean probability of its characters, and 0 if it has none. */
  readonly confidence: number;
}

/** The recogniser's classes: the blank, a character for each line of its dictionary, and the space. */
export function alphabetOf(dictionary: string): string[] {
  return ['', ...dictionary.replace(/\r?\n$/, '').split(/\r?\n/), ' '];
}

function likeliest(row: Float32Array): number {
  let best = 0;
  for (let i = 1; i < row.length; i++) if (row[i] > row[best]) best = i;
  return best;
}

/** Greedy CTC decoding of a row of probabilities for each step: the likeliest classes, less repeats and blanks. */
export function decode(probabilities: Float32Array, alphabet: readonly string[]): Reading {
  const space = alphabet.length - 1;
  const chosen: number[] = [];
  let text = '';
  let previous = BLANK;
  /** The probability that no step since the last character was a space. */
  let unbroken = 1;
  for (let start = 0; start < probabilities.length; start += alphabet.length) {
    const row = probabilities.subarray(start, start + alphabet.length);
    const best = likeliest(row);
    if (best === BLANK || best === space) {
      unbroken *= 1 - row[space];
    } else if (best !== previous) {
      text += (1 - unbroken > SPACE_THRESHOLD ? ' ' : '') + alphabet[best];
      chosen.push(row[best]);
      unbroken = 1;
    }
    previous = best;
  }
  return { text: text.trim(), confidence: chosen.reduce((sum, each) => sum + each / chosen.length, 0) };
}
