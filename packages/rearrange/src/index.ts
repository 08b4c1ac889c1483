export * from './indexing.js';
export type {
  AxisOptions,
  ExpandOptions,
  FlipOptions,
  GatherNdOptions,
  PadOptions,
  PixelShuffleOptions,
  PixelUnshuffleOptions,
  ScatterNdOptions,
  ScatterOptions,
  SliceOptions,
  SplitOptions,
  TileOptions,
  TransposeOptions,
} from './options.js';
export * from './pad.js';
export * from './parts.js';
export * from './pixel-shuffle.js';
export * from './views.js';
