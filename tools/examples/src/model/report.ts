/** What `npm run model` prints. */
import type { OnnxInfo, ProfiledStep } from '@visionops/onnx';
import { printable } from '../command.js';
import { byKernel, fusedInto, kernelOf, slowestOf, totalOf } from './profile.js';
import { formatSpec } from './shapes.js';

type Rows = readonly (readonly string[])[];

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

/** The time of each kind of kernel, and the `count` slowest steps with the calls that were fused into each. */
export function describeProfile(steps: readonly ProfiledStep[], count: number): string {
  if (steps.length === 0) return '\nIt runs no kernel';
  const total = totalOf(steps);
  const timeOf = (some: readonly ProfiledStep[]): string[] => [
    totalOf(some).toFixed(2),
    `${((100 * totalOf(some)) / (total || 1)).toFixed(1)}%`,
  ];
  const kinds = [...byKernel(steps)].map(([kernel, kind]) => [...timeOf(kind), String(kind.length), kernel]);
  const slowest = slowestOf(steps, count).map((step) => [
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
