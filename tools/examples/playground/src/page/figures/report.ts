// Measured figures, on the page and as Markdown.
import { element } from '../dom.js';
import { plainText } from '../format.js';

/** Our own words, and after them any that come from elsewhere: a user's file, an error or the browser. */
export type Entry = readonly [ours: string, foreign?: string | undefined];

export interface List {
  readonly title: string;
  readonly entries: readonly Entry[];
}

export interface Cell {
  readonly text: string;
  /** A second, fainter line. */
  readonly aside?: string;
  /** The length of a bar, from 0 to 1. */
  readonly share?: number;
}

export interface Report {
  readonly title: string;
  /** What was measured on. The page shows these elsewhere, so only the Markdown has them. */
  readonly setting: readonly Entry[];
  /** Cells hold only our own words: Markdown's dialects disagree on how a table escapes others. */
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  readonly failures: readonly Entry[];
  readonly lists: readonly List[];
}

function cellElement({ text, aside, share }: Cell): HTMLElement {
  const cell = element(
    'td',
    share === undefined ? '' : 'bar',
    text,
    aside ? element('small', '', aside) : '',
  );
  if (share !== undefined) cell.style.setProperty('--share', String(share));
  return cell;
}

function entryElements([ours, foreign]: Entry): (Node | string)[] {
  return foreign ? [ours, ' ', element('bdi', 'foreign', plainText(foreign))] : [ours];
}

export function showReport(container: Element, { head, rows, failures, lists }: Report): void {
  const table = element(
    'table',
    '',
    element('thead', '', element('tr', '', ...head.map((text) => element('th', '', text)))),
    element('tbody', '', ...rows.map((row) => element('tr', '', ...row.map(cellElement)))),
  );
  const alerts = failures.map((failure) =>
    Object.assign(element('p', '', ...entryElements(failure)), { role: 'alert' }),
  );
  const sections = lists.map(({ title, entries }) => {
    const items = entries.map((entry) => element('li', '', ...entryElements(entry)));
    return element('section', '', element('h3', '', title), element('ul', 'steps', ...items));
  });
  container.replaceChildren(table, ...alerts, element('div', 'columns', ...sections));
}

/** A code span, in which nothing is a link, a mention or markup. Its fence is longer than any run inside. */
function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  const padding = longestRun > 0 ? ' ' : '';
  return `${fence}${padding}${plainText(text)}${padding}${fence}`;
}

function markdownList(entries: readonly Entry[]): string {
  return entries
    .map(([ours, foreign]) => (foreign ? `- ${ours} ${codeSpan(foreign)}` : `- ${ours}`))
    .join('\n');
}

export function toMarkdown({ title, setting, head, rows, failures, lists }: Report): string {
  const table = [
    head,
    head.map((_, column) => (column === 0 ? '---' : '---:')),
    ...rows.map((row) => row.map(({ text, aside }) => (aside ? `${text} (${aside})` : text))),
  ];
  const blocks = [
    `### ${title}`,
    markdownList(setting),
    table.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    markdownList(failures),
    ...lists.flatMap((list) => [`**${list.title}**`, markdownList(list.entries)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
