/** What `npm run model` prints. */
import type { OnnxInfo, ProfiledStep, ValueSpec } from '@visionops/onnx';
import { printable } from '../command.js';

type Rows = readonly (readonly string[])[];

/** The most calls named for one step. */
const MAX_CALLS = 8;

/** Indented columns, of which the first `figures` are aligned right. */
export function section(title: string, rows: Rows, figures: number = 0): string {
  const widthOf = (column: number): number =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0);
  const widths = rows[0]?.map((_, column) => widthOf(column));
  const lines = rows.map((row) => {
    const cells = row.map((cell, i) => (i < figures ? cell.padStart(widths[i]) : cell.padEnd(widths[i])));
    return `  ${printable(cells.join('  ')).trimEnd()}`;
  });
  return ['', title, ...lines].join('\n');
}

export function formatSpec({ dtype, shape, anyShape }: ValueSpec): string {
  return `${dtype} ${anyShape ? 'of any shape' : `[${shape.map((size) => size ?? '?').join(', ')}]`}`;
}

export function describeModel({ inputs, outputs, operators, externalFiles, unsupported }: OnnxInfo): string {
  const specs = (named: OnnxInfo['inputs']): Rows =>
    Object.entries(named).map(([name, spec]) => [name, formatSpec(spec)]);
  const list = (items: readonly string[]): Rows => items.map((item) => [item]);
  const counts = Object.entries(operators).sort(([, a], [, b]) => b - a);
  return [
    section('Takes', specs(inputs)),
    section('Gives', specs(outputs)),
    ...(externalFiles.length > 0 ? [section('Keeps weights in', list(externalFiles))] : []),
    section('Uses', [[counts.map(([operator, count]) => `${count} ${operator}`).join(', ')]]),
    unsupported.length > 0 ? section('Not supported. It needs', list(unsupported)) : '\nSupported',
  ].join('\n');
}

function kernelOf({ kernel }: ProfiledStep): string {
  return kernel.replace(/@\d+$/, '');
}

function totalOf(steps: readonly ProfiledStep[]): number {
  return steps.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
}

function fusedInto({ calls }: ProfiledStep): string {
  const more = calls.length > MAX_CALLS ? [`${calls.length - MAX_CALLS} more`] : [];
  const names = [...calls.slice(0, MAX_CALLS).map(({ operator }) => operator), ...more];
  return names.join(' + ') || 'a change of layout';
}

/** The time of each kind of kernel, and the `count` slowest steps with the calls that were fused into each. */
export function describeProfile(steps: readonly ProfiledStep[], count: number): string {
  if (steps.length === 0) return '\nIt runs no kernel';
  const total = totalOf(steps);
  const timeOf = (some: readonly ProfiledStep[]): string[] => [
    totalOf(some).toFixed(2),
    `${((100 * totalOf(some)) / (total || 1)).toFixed(1)}%`,
  ];
  const kinds = [...new Set(steps.map(kernelOf))]
    .map((kernel) => steps.filter((step) => kernelOf(step) === kernel))
    .sort((a, b) => totalOf(b) - totalOf(a))
    .map((kind) => [...timeOf(kind), String(kind.length), kernelOf(kind[0])]);
  const slowest = steps
    .toSorted((a, b) => b.milliseconds - a.milliseconds)
    .slice(0, count)
    .map((step) => [
      ...timeOf([step]),
      kernelOf(step),
      `[${step.shape.join(', ')}]`,
      fusedInto(step),
      step.calls[0]?.label ?? '',
    ]);
  return [
    section('Time by kernel', [['ms', 'share', 'steps', 'kernel'], ...kinds], 3),
    section(
      `The slowest ${slowest.length} of ${steps.length} steps`,
      [['ms', 'share', 'kernel', 'result', 'fused calls', 'first node'], ...slowest],
      2,
    ),
  ].join('\n');
}
