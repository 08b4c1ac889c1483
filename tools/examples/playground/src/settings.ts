import { type Box, type Size, squareAround } from '../../src/demo/image.js';

/** The page's controls, by their names in index.html. Positions and sizes are percentages of the photo. */
export interface Settings {
  readonly across: number;
  readonly down: number;
  readonly boxSize: number;
  readonly filter: 'emboss' | 'sobel' | 'sharpen' | 'blur';
  readonly dilation: number;
  readonly stamp: 'bilinear' | 'nearest' | 'uneven' | 'dot';
  readonly stride: number;
  readonly degrees: number;
  readonly discSize: number;
  readonly bins: number;
  /** Pixels a frame. */
  readonly pan: number;
  /** Counted from 1. */
  readonly frame: number;
}

/** The square around the chosen spot whose side is `size` percent of the photo's shorter side. */
export function chosenBox(photo: Size, settings: Settings, size: number = settings.boxSize): Box {
  return squareAround(photo, [settings.across / 100, settings.down / 100], size / 100);
}
