/** Runs `work` on each item in turn, and says where it is on stderr: in one line if that is a terminal. */
export async function withProgress<Item, Result>(
  items: readonly Item[],
  label: (item: Item) => string,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const erase = process.stderr.isTTY ? '\r\x1b[K' : '';
  const results: Result[] = [];
  for (const item of items) {
    const status = `[${results.length + 1}/${items.length}, ${process.uptime().toFixed(0)} s] ${label(item)}`;
    process.stderr.write(erase ? erase + status : `${status}\n`);
    results.push(await work(item));
  }
  process.stderr.write(erase);
  return results;
}
