import { geometricMean } from '../statistics.js';

export interface Table {
  readonly title: string;
  /** Each row maps a column's heading to its cell. A column that no row fills is left out. */
  readonly rows: readonly Readonly<Record<string, string | undefined>>[];
}

/** What a mode of the benchmark found. */
export interface Report {
  /** The contenders and conditions, one fact a line. */
  readonly context: readonly string[];
  readonly tables: readonly Table[];
  /** The numbers behind the tables, for --json. */
  readonly measurements: unknown;
  /** Any of these fails the run. */
  readonly failures: readonly string[];
  readonly chart?: string;
}

/** Three significant digits, and no exponent. */
export function figure(value: number): string {
  return value >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

export function times(ratio: number): string {
  return `${ratio.toFixed(ratio < 9.995 ? 2 : 1)}x`;
}

/** The geometric mean, and the range. */
export function spread(ratios: readonly number[]): string {
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => times(ratio));
  return least === most ? least : `${times(geometricMean(ratios))} (${least} to ${most})`;
}

export function mebibytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function formatRows(rows: Table['rows']): string {
  const headings = [...new Set(rows.flatMap(Object.keys))].filter((heading) =>
    rows.some((row) => row[heading]),
  );
  const columns = headings.map((heading) => {
    const cells = rows.map((row) => row[heading] ?? '');
    const width = Math.max(3, heading.length, ...cells.map((cell) => cell.length));
    const isNumeric = cells.every((cell) => /^(\d|$)/.test(cell));
    const rule = '-'.repeat(width - 1) + (isNumeric ? ':' : '-');
    return [heading, rule, ...cells].map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  const lines = columns[0].map((_, line) => `| ${columns.map((column) => column[line]).join(' | ')} |`);
  return lines.join('\n');
}

function formatTable({ title, rows }: Table): string {
  return `### ${title[0].toUpperCase()}${title.slice(1)}\n\n${formatRows(rows)}`;
}

/** Markdown that is aligned, so that it serves the terminal too. */
export function formatReport({ context, tables, failures }: Omit<Report, 'measurements'>): string {
  const facts = [...context, ...failures.map((failure) => `FAILED: ${failure}`)].map((line) => `- ${line}`);
  return `${[facts.join('\n'), ...tables.filter(({ rows }) => rows.length > 0).map(formatTable)].join('\n\n')}\n`;
}
