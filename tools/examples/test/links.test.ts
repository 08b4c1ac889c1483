import { existsSync } from 'node:fs';
import Slugger from 'github-slugger';
import { expect, test } from 'vitest';
import { markdownFiles, ROOT, tokensIn } from './markdown.js';

function anchorsIn(file: URL): string[] {
  const slugger = new Slugger();
  return tokensIn(file).flatMap((token) => (token.type === 'heading' ? `#${slugger.slug(token.text)}` : []));
}

function isBroken(link: string, page: string): boolean {
  const target = new URL(link, new URL(page, ROOT));
  if (target.protocol !== 'file:') return false;
  if (!target.href.startsWith(ROOT.href) || !existsSync(target)) return true;
  if (!target.hash || !target.pathname.endsWith('.md')) return false;
  return !anchorsIn(target).includes(decodeURIComponent(target.hash));
}

test.for(markdownFiles())('every relative link and anchor in %s resolves', (page) => {
  const links = tokensIn(page).flatMap((token) =>
    token.type === 'link' || token.type === 'image' ? token.href : [],
  );
  expect(links.filter((link) => isBroken(link, page))).toEqual([]);
});

test.for(['absent.md', '#absent', 'docs/errors.md#absent', '..'])('%s counts as broken', (link) => {
  expect(isBroken(link, 'README.md')).toBe(true);
});
