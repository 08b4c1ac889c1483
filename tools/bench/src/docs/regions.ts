/** `page` with `markdown` between `<!-- bench:NAME -->` and the next `<!-- /bench -->`. */
export function fillRegion(page: string, name: string, markdown: string): string {
  const opening = `<!-- bench:${name} -->`;
  const start = page.indexOf(opening);
  const end = page.indexOf('<!-- /bench -->', start);
  if (start < 0 || end < 0) throw new Error(`the page has no ${opening} ... <!-- /bench -->`);
  return `${page.slice(0, start)}${opening}\n\n${markdown.trim()}\n\n${page.slice(end)}`;
}
