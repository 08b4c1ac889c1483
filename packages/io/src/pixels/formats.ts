/** A pixel's channels, in order. L is grey and A is alpha. */
export type PixelFormat = 'L' | 'LA' | 'RGB' | 'RGBA' | 'BGR' | 'BGRA';

export const FORMAT_BY_COUNT: readonly (PixelFormat | undefined)[] = [undefined, 'L', 'LA', 'RGB', 'RGBA'];

export const OPAQUE = 255;

/** The shares of red, green and blue in grey: ITU-R BT.601, as in Pillow and OpenCV. */
export const LUMA = { R: 0.299, G: 0.587, B: 0.114 } as const;

/** Where a pixel of `format` holds channel `letter`, or how that is made up. Grey stands for every colour. */
export function sourceOf(format: PixelFormat, letter: string): number | 'opaque' | 'grey' {
  if (format.includes(letter)) return format.indexOf(letter);
  if (letter === 'A') return 'opaque';
  return letter === 'L' ? 'grey' : 0;
}

/** Whether going from one format to the other mixes the colours into grey. */
export function turnsGrey(from: PixelFormat, to: PixelFormat): boolean {
  return sourceOf(from, to[0]) === 'grey';
}
