/** A model's times, for `npm run model` and the playground. */
import type { ProfiledStep } from '@visionops/onnx';

/** The most calls named for one step. */
const MAX_CALLS = 8;
/** A steady time is the median of this many runs, or of as many as fit in this long. */
const STEADY = { runs: 25, milliseconds: 1000 };

export async function steadyTime(timeRun: () => Promise<{ milliseconds: number }>): Promise<number> {
  const times: number[] = [];
  const end = performance.now() + STEADY.milliseconds;
  do times.push((await timeRun()).milliseconds);
  while (times.length < STEADY.runs && performance.now() < end);
  return times.sort((a, b) => a - b)[(times.length - 1) >> 1];
}

export function kernelOf({ kernel }: ProfiledStep): string {
  return kernel.replace(/@\d+$/, '');
}

export function totalOf(steps: readonly ProfiledStep[]): number {
  return steps.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
}

export function fusedInto({ calls }: ProfiledStep): string {
  const more = calls.length > MAX_CALLS ? [`${calls.length - MAX_CALLS} more`] : [];
  const names = [...calls.slice(0, MAX_CALLS).map(({ operator }) => operator), ...more];
  return names.join(' + ') || 'a change of layout';
}

/** The steps of each kind of kernel, the kind that takes longest first. */
export function byKernel(steps: readonly ProfiledStep[]): Map<string, ProfiledStep[]> {
  const kinds = [...new Set(steps.map(kernelOf))].map(
    (kernel) => [kernel, steps.filter((step) => kernelOf(step) === kernel)] as const,
  );
  return new Map(kinds.sort(([, a], [, b]) => totalOf(b) - totalOf(a)));
}

export function slowestOf(steps: readonly ProfiledStep[], count: number): ProfiledStep[] {
  return steps.toSorted((a, b) => b.milliseconds - a.milliseconds).slice(0, count);
}
