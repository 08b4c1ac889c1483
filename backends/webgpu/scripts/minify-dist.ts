/**
 * Takes the comments and spare spaces out of the WGSL in dist/, which no user's minifier can do.
 * Outside runtime/, every template that is not thrown is WGSL.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse, type TemplateElement } from 'acorn';
import { ancestor } from 'acorn-walk';
import { minifyWgsl } from './minify-wgsl.js';

const DIST = new URL('../dist/', import.meta.url);

for (const path of readdirSync(DIST, { recursive: true, encoding: 'utf8' })) {
  if (!path.endsWith('.js') || path.startsWith('runtime')) continue;
  const file = new URL(path, DIST);
  let code = readFileSync(file, 'utf8');
  const texts: TemplateElement[] = [];
  ancestor(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    TemplateLiteral({ quasis }, _, parents) {
      if (!parents.some(({ type }) => type === 'ThrowStatement')) texts.push(...quasis);
    },
  });
  for (const { start, end } of texts.sort((a, b) => b.start - a.start))
    code = code.slice(0, start) + minifyWgsl(code.slice(start, end)) + code.slice(end);
  writeFileSync(file, code);
}
