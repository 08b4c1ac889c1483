import { onnxruntime } from '../contenders/onnxruntime.js';
import { openDevice } from '../contenders/ours.js';
import { pytorch } from '../contenders/pytorch.js';
import { describeDevice } from '../device.js';
import { type FamilyMeasurement, measureFamilyLayer } from '../families/measure.js';
import { familyTables } from '../families/tables.js';
import { describeMachine } from '../machine.js';
import { withProgress } from '../report/progress.js';
import type { Report } from '../report/report.js';
import type { Settings } from '../settings.js';

export interface FamilyReport extends Report {
  readonly measurements: readonly FamilyMeasurement[];
}

/** The layers between the convolutions, ours beside the peers and a plain copy. */
export async function benchFamilies({
  familyLayers,
  peers,
  threads,
  isa,
  rounds,
}: Settings): Promise<FamilyReport> {
  const [device, torch, ort] = await Promise.all([
    openDevice(threads),
    peers.includes('pytorch') ? pytorch(threads, isa) : undefined,
    peers.includes('onnxruntime') ? onnxruntime(threads, isa) : undefined,
  ]);
  const field = { device, pytorch: torch, onnxruntime: ort };
  const failures: string[] = [];
  const outcomes = await withProgress(
    familyLayers,
    ({ name }) => name,
    (layer) =>
      measureFamilyLayer(layer, field, rounds).catch((error: Error) => {
        failures.push(`${layer.name}: ${error.message}`);
        return [];
      }),
  );
  const measurements = outcomes.flat();
  const descriptions = [describeDevice(device), torch?.description, ort?.description].filter(Boolean);
  await device.close();
  return {
    context: [`${describeMachine(threads)}; float32, medians of ${rounds} rounds`, descriptions.join('; ')],
    tables: familyTables(measurements),
    measurements,
    failures,
  };
}
