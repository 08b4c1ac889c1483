import type { Case } from '../measure.js';
import { groupBy } from './layer-tables.js';
import { figure, mebibytes, type Table, times } from './report.js';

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
  const slowdown = (changed: Footprint, base: Footprint): string =>
    times(changed.milliseconds / base.milliseconds);
  return [
    {
      title: `Threads and sizes, ${pass}`,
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
      title: `Dtypes, ${pass} (floats: time over float32's)`,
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
      title: 'Enqueueing a tiny call and disposing its result',
      rows: enqueue.map(({ op, microseconds }) => ({ operator: op, µs: figure(microseconds) })),
    },
    ...groupBy(layers, ({ pass }) => pass).flatMap(([pass, group]) => layerTables(pass, group, threads)),
    {
      title: 'Working memory',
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
