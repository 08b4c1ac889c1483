import type { Device } from '@visionops/core';
import { prepareOn } from '../contenders/ours.js';
import { inLayout } from '../host-tensor.js';
import { conv, type Layer } from '../layers/layer.js';
import { jobFor, LAYOUTS } from '../measure.js';
import { figure, type Table, times } from '../report/report.js';
import type { Settings } from '../settings.js';
import { race } from '../timing.js';

/** No peer has a deformable kernel on WebGPU, so its yardstick is our own conv2d. */
export async function samplingCosts(
  device: Device,
  { layers, passes, dtype, rounds }: Settings,
): Promise<Table> {
  const rows: Table['rows'][number][] = [];
  for (const { layer } of passes.includes('forward') ? layers : []) {
    if (layer.op !== 'deformableConv2d') continue;
    const { deformableGroups: _, ...window } = layer.options;
    for (const layout of LAYOUTS) {
      const runners = [
        layer,
        conv(layer.name, layer.input, layer.weight, { ...window, hasBias: layer.hasBias }),
      ].map((twin: Layer) => {
        const job = jobFor(twin, 'forward', dtype);
        return prepareOn(device, { ...job, layout, inputs: inLayout(layout, job.inputs) });
      });
      // The first call compiles.
      for (const runner of runners) await runner.results();
      const [sampled, plain] = await race(runners, rounds);
      for (const runner of runners) await runner.dispose();
      rows.push({
        layer: layer.name,
        layout,
        deformableConv2d: figure(sampled),
        conv2d: figure(plain),
        ratio: times(sampled / plain),
      });
    }
  }
  return {
    title: 'Deformable layers beside conv2d of the same shape (median ms)',
    rows,
  };
}
