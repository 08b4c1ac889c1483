import { CONVOLUTIONS } from './convolution.js';
import { EINSUM } from './einsum.js';
import { ELEMENTWISE } from './elementwise.js';
import { INDEXING } from './indexing.js';
import { LAYERS } from './layers.js';
import type { Translator } from './node.js';
import { POOLING } from './pooling.js';
import { QUANTIZED } from './quantized.js';
import { REARRANGING } from './rearrange.js';
import { REDUCTIONS } from './reduce.js';
import { RESAMPLING } from './resample.js';
import { SEQUENCES } from './sequences.js';
import { SHAPES } from './shapes.js';

/** By operator. Constant, If and Loop are part of the graph's structure, and need no translator. */
export const TRANSLATORS: ReadonlyMap<string, Translator> = /* @__PURE__ */ new Map(
  /* @__PURE__ */ [
    CONVOLUTIONS,
    EINSUM,
    ELEMENTWISE,
    INDEXING,
    LAYERS,
    POOLING,
    QUANTIZED,
    REARRANGING,
    REDUCTIONS,
    RESAMPLING,
    SEQUENCES,
    SHAPES,
  ].flatMap((family) => Object.entries(family)),
);
