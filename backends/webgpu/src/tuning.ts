/**
 * Every tuning constant. None has been tuned on a GPU: each comes from WebGPU's default limits or from the
 * reasoning beside it. Those that split a sum also fix its order, and so its last bits.
 */

// GEMM

/** Each of a workgroup's 64 threads loads one row of A. */
export const TILE_M = 64;
/** The two tiles then take at most 8 KiB, half of the workgroup memory that WebGPU promises. */
export const TILE_K = 16;
/** 64 columns, which gives a thread 64 sums, the usual register tile of a float32 GEMM. */
export const MAX_TILE_QUADS = 16;
/** What loading A costs a tile, as if it were this many quads wider. */
export const LOAD_QUADS = 4;
/** The 64 threads stand 8 by 8 where the tile is wide enough, since a square loads the least for its sums. */
export const MAX_THREADS_N = 8;

// Split-K

/** About as many as a desktop card holds at once. */
export const TARGET_WORKGROUPS = 1024;
/** K = 512, beside which storing a partial sum and loading it again should be cheap. */
export const MIN_SPLIT_STEPS = 128;
/** For the gradients of weights and biases: enough to fill a large GPU. */
export const TARGET_THREADS: number = 2 ** 15;
/** The shortest splits of those: a loop of 16 turns or more, to outweigh the partial sum's store. */
export const MIN_GEMM_PIXELS = 256;
export const MIN_DIRECT_PIXELS = 16;
export const MIN_BIAS_PIXELS = 64;
/** Bounds a thread's time and its rounding error, as far as `MAX_SCRATCH_BYTES` allows. */
export const MAX_SPLIT_PIXELS = 4096;
/** Of partial sums, or of a column matrix: a quarter of the binding that WebGPU promises. */
export const MAX_SCRATCH_BYTES: number = 32 * 2 ** 20;

// Direct convolution

/** A group with no more outputs than this would leave half of the narrowest GEMM tile empty. */
export const MAX_DIRECT_OUTPUTS = 8;
/** Down a 3x3 kernel's column, four pixels make 12 products from 6 loads. */
export const STRIP_PIXELS = 4;
/** Of a kernel's column at a time, which bounds the registers. 7x7 is the largest kernel in common use. */
export const MAX_TAPS = 7;

// ROI align and the shift

/** Up to this many samples an axis, trying them all should cost less than searching for the image. */
export const MAX_UNSEARCHED = 64;
/** Real models sample at most this densely, and so never pay for the merging of crowded samples. */
export const MAX_UNMERGED_RATIO = 4;
/** Elements, so that a thread of the shift has several loads in flight. */
export const PER_THREAD = 4;

// The primitives

/** Neighbouring threads that together load one sector of 32 bytes, the least that a GPU fetches. */
export const SECTOR_LANES = 8;
/** Up to this many elements, one thread's loop should cost less than a barrier. */
export const MAX_SERIAL_COLUMN = 32;
/** The shortest loop that is worth a partial result. */
export const MIN_SPLIT_ELEMENTS = 64;
/** A split row takes two more dispatches for each reduction, which fewer splits would not repay. */
export const MIN_ROW_SPLITS = 4;
/** A matrix with a side this short would leave most of a GEMM tile empty. */
export const MAX_THIN_SIDE = 4;
/** A row of 128 bytes, which is one cache line. */
export const TRANSPOSE_TILE = 32;
/** Above 8x8 taps, two passes load less than a quarter of what one does, unless the windows do not overlap. */
export const MAX_UNSEPARATED_TAPS = 64;
/** A million elements sort in 7 passes. More runs would take fewer, but each thread searches them all. */
export const MERGED_RUNS = 8;
/** Of non-maximum suppression at a time. Their overlaps take 256 workgroups, and the serial sweep 16 turns. */
export const MAX_SLAB_BOXES = 1024;

// Submissions. Work is counted in the multiply-adds that would take as long, by generous guesses.

/** Under a second on an integrated GPU of 200 GFLOPS. Windows' watchdog, the strictest, allows two. */
export const HARDWARE_BUDGET: number = 2 ** 36;
/** A software adapter has no watchdog, and takes a second or more for this. */
export const SOFTWARE_BUDGET: number = 2 ** 32;
/** A desktop card holds about a thousand at once, and idles in part through the last wave of each dispatch. */
export const MIN_PIECE_WORKGROUPS = 4096;
/** Loading or storing one element at a known index. */
export const ELEMENT_WORK = 16;
/** Working out an index, and loading or storing a quad there. */
export const QUAD_WORK = 64;
/** One `scatter`: a compare-and-swap that may have to try again. */
export const SCATTER_WORK = 128;
/** The uniforms of one submission: 4,096 commands at WebGPU's default alignment, and so any whole network. */
export const UNIFORM_BYTES: number = 2 ** 20;
/** The shortest of Node's timers. */
export const POLL_MILLISECONDS = 1;
/** On Windows that timer waits for the system clock's next tick, of which there are 64 a second. */
export const WINDOWS_TICK_MILLISECONDS = 16;
/** Below this a new buffer is taken to succeed, since a submission for each would cost more than it saves. */
export const RISKY_BYTES: number = 2 ** 20;

// Caches

/** The pool may hold this much, or as much as was ever in use at once. Half of the binding that WebGPU promises. */
export const CACHE_ALLOWANCE: number = 64 * 2 ** 20;
/** Buffers in the pool, whose search is linear. */
export const MAX_CACHED = 256;
/** Bytes between two of the pool's sizes. Drivers commonly align a buffer to this anyway. */
export const MIN_SIZE_STEP = 256;
/** Bounds the driver's memory. A network needs a few dozen. */
export const MAX_PIPELINES = 512;
/** A weight in training has two: one for y, and one for x's gradient. */
export const MAX_PACKED_FORMS = 4;
