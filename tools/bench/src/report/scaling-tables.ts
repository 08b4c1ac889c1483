import type { Case } from '../measure.js';
import { groupBy } from './layer-tables.js';
import { figure, mebibytes, type Table, times } from './report.js';
import { SCALING_TARGETS } from './targets.js';

export type Growth = 'batch' | 'area';

export interface Footprint {
  readonly milliseconds: number;
  readonly peakBytes: number;
  /** Inputs and results. */
  readonly tensorBytes: number;
}

/** A layer as it stands (`base`), and with one thing changed. */
export type LayerScaling = Case &
  Record<'base' | Growth | 'float16' | 'float64', Footprint> &
  Partial<Record<'oneThread' | 'int8' | 'int32' | 'int64', Footprint>>;

interface Scaling {
  readonly enqueue: readonly { op: string; microseconds: number }[];
  readonly layers: readonly LayerScaling[];
  readonly large: readonly (Footprint & { name: string; pass: string })[];
}

function layerTables(pass: string, layers: readonly LayerScaling[], threads: number): Table[] {
  const { twoThreadSpeedup, float16Slowdown, float64Slowdown } = SCALING_TARGETS;
  const slowdown = (changed: Footprint, base: Footprint): string =>
    times(changed.milliseconds / base.milliseconds);
  return [
    {
      title: `Threads and sizes, ${pass} (target: 2 threads give ${twoThreadSpeedup}x on dense layers)`,
      rows: layers.map(({ layer, base, oneThread, batch, area }) => ({
        layer: layer.name,
        ms: figure(base.milliseconds),
        'peak memory': mebibytes(base.peakBytes),
        [`${threads} threads over 1`]: oneThread && slowdown(oneThread, base),
        '10x batch: time': slowdown(batch, base),
        '10x batch: memory': times(batch.peakBytes / base.peakBytes),
        '10x area: time': slowdown(area, base),
        '10x area: memory': times(area.peakBytes / base.peakBytes),
      })),
    },
    {
      title: `Dtypes, ${pass} (targets: float16 within ${float16Slowdown}x of float32's time, float64 within ${float64Slowdown}x)`,
      rows: layers.map(({ layer, base, float16, float64, int8, int32, int64 }) => ({
        layer: layer.name,
        'float32 ms': figure(base.milliseconds),
        float16: slowdown(float16, base),
        float64: slowdown(float64, base),
        'int8 ms': int8 && figure(int8.milliseconds),
        'int32 ms': int32 && figure(int32.milliseconds),
        'int64 ms': int64 && figure(int64.milliseconds),
      })),
    },
  ];
}

export function scalingTables({ enqueue, layers, large }: Scaling, threads: number): Table[] {
  return [
    {
      title: `Enqueueing a tiny call and disposing its result (target: under ${SCALING_TARGETS.enqueueMicroseconds} µs)`,
      rows: enqueue.map(({ op, microseconds }) => ({ operator: op, µs: figure(microseconds) })),
    },
    ...groupBy(layers, ({ pass }) => pass).flatMap(([pass, group]) => layerTables(pass, group, threads)),
    {
      title: `Working memory (target: at most ${mebibytes(SCALING_TARGETS.deformableScratchBytes)} beyond the tensors, forward)`,
      rows: large.map(({ name, pass, milliseconds, peakBytes, tensorBytes }) => ({
        layer: name,
        pass,
        ms: figure(milliseconds),
        tensors: mebibytes(tensorBytes),
        'beyond them': mebibytes(peakBytes - tensorBytes),
      })),
    },
  ];
}
