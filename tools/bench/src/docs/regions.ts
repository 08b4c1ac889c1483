/** `page` with `markdown` between `<!-- bench:NAME -->` and the next `<!-- /bench -->`. */
export function fillRegion(page: string, name: string, markdown: string): string {
  const opening = `<!-- bench:${name} -->`;
  const start = page.indexOf(opening);
  const end = page.indexOf('<!-- /bench -->', start);
  if (start < 0 || end < 0) throw new Error(`the page has no ${opening} ... <!-- /bench -->`);
  return `${page.slice(0, start)}${opening}\n\n${markdown.trim()}\n\n${page.slice(end)}`;
}

/** `page` with each of `rows` in the place of the table row that has its first two cells. */
export function replaceRows(page: string, rows: readonly (readonly string[])[]): string {
  const lines = page.split('\n');
  for (const cells of rows) {
    const isOwn = (line: string): boolean =>
      cells.slice(0, 2).every((cell, column) => line.split('|')[column + 1]?.trim() === cell);
    const index = lines.findIndex(isOwn);
    if (index < 0) throw new Error(`the page has no row for ${cells[0]} beside ${cells[1]}`);
    lines[index] = `| ${cells.join(' | ')} |`;
  }
  return lines.join('\n');
}
