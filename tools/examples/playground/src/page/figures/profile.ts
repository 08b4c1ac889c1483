// The open model's times on every backend, side by side.
import type { ProfiledStep } from '@visionops/onnx';
import { byKernel, fusedInto, slowestOf, totalOf } from '../../../../src/model/profile.js';
import { formatSpec } from '../../../../src/model/shapes.js';
import { relativeError } from '../../accuracy.js';
import type { BackendName } from '../../worker/devices.js';
import type { Profile, Trial } from '../../worker/model.js';
import { engine } from '../engine.js';
import { attempt, wasStopped } from '../fallback.js';
import { formatCount, formatTime, reasonOf } from '../format.js';
import { columnOf, describeMachine, type Progress } from './measuring.js';
import type { Cell, Entry, List, Report } from './report.js';

const SLOWEST_STEPS = 5;

function kernelCell({ steps }: Profile, kernel: string): Cell {
  const own = byKernel(steps).get(kernel);
  if (!own) return { text: '–' };
  const share = totalOf(own) / (totalOf(steps) || 1);
  return { text: formatTime(totalOf(own)), aside: formatCount(own.length, 'step'), share };
}

/** How far the outputs of `profile` are from those of `standard`: the worst of them. */
function differenceCell(profile: Profile, standard: Profile): Cell {
  if (profile === standard) return { text: '–' };
  const pairs = profile.outputs.map((output, i) => [output, standard.outputs[i]]);
  if (pairs.some(([a, b]) => String(a.shape) !== String(b.shape))) return { text: 'other shapes' };
  const error = pairs.reduce((most, [a, b]) => Math.max(most, relativeError(a.numbers, b.numbers)), 0);
  return { text: error === 0 ? 'none' : error.toExponential(1) };
}

function stepEntry(step: ProfiledStep): Entry {
  return [
    `${formatTime(step.milliseconds)} for ${step.shape.join('×') || 'a scalar'}: ${fusedInto(step)}`,
    step.calls[0]?.label,
  ];
}

function rowsOf(backends: readonly BackendName[], profiles: ReadonlyMap<BackendName, Profile>): Cell[][] {
  const row = (title: Cell, cellOf: (profile: Profile) => Cell): Cell[] => [
    title,
    ...backends
      .map((backend) => profiles.get(backend))
      .map((profile) => (profile ? cellOf(profile) : { text: '–' })),
  ];
  const kernels = byKernel([...profiles.values()].flatMap(({ steps }) => steps)).keys();
  const standard = profiles.size > 1 ? profiles.get('wasm') : undefined;
  const difference = { text: 'Difference from wasm', aside: 'as a share of the largest value' };
  // The figures stay when another photo changes the input's size.
  const shape = [...profiles.values()][0]?.inputs[0]?.shape;
  const aside = shape ? `of [${shape.join(', ')}], with readback` : 'with readback';
  return [
    row({ text: 'One run', aside }, ({ milliseconds }) => ({
      text: formatTime(milliseconds),
    })),
    ...(standard ? [row(difference, (profile) => differenceCell(profile, standard))] : []),
    ...Array.from(kernels, (kernel) => row({ text: kernel }, (profile) => kernelCell(profile, kernel))),
  ];
}

export async function profile(
  trial: Trial,
  backends: readonly BackendName[],
  progress: Progress,
  signal: AbortSignal,
): Promise<Report> {
  const profiles = new Map<BackendName, Profile>();
  const failures: Entry[] = [];
  const [machine, head] = [describeMachine(backends), ['', ...backends.map(columnOf)]];
  const listOf = (backend: BackendName): List => ({
    title: `Slowest steps on ${columnOf(backend)}`,
    entries: slowestOf(profiles.get(backend)?.steps ?? [], SLOWEST_STEPS).map(stepEntry),
  });
  const report = (): Report => {
    const [first] = profiles.values();
    const inputs = (first?.inputs ?? []).map((input): Entry => [`Input, ${formatSpec(input)}:`, input.name]);
    return {
      title: 'visionops profile',
      setting: [['Model:', trial.files.file.name], ...inputs, ...machine],
      head,
      rows: rowsOf(backends, profiles),
      failures,
      lists: backends.map(listOf).filter(({ entries }) => entries.length > 0),
    };
  };

  signal.addEventListener('abort', () => engine.stopModel());
  // wasm first: its figures are there to read while a software adapter takes its time.
  for (const [done, backend] of backends.toReversed().entries()) {
    if (signal.aborted) break;
    progress(report(), `on ${backend}`, (done + 0.5) / backends.length);
    try {
      profiles.set(backend, await attempt(backend, () => engine.profileModel(backend, trial)));
    } catch (error) {
      if (!wasStopped(error)) failures.push([`It did not run on ${backend}:`, reasonOf(error)]);
    }
  }
  return report();
}
