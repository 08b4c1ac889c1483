/** The repository's Markdown files, as the tests of their examples and links read them. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { Marked, type Token } from 'marked';

export const ROOT = new URL('../../../', import.meta.url);

/** Its examples need an adapter, so the backend's own tests run them: in Node, or else in Chromium. */
export const WEBGPU_README = 'backends/webgpu/README.md';

export const needsBrowser = (example: string) => example.includes('ort.InferenceSession');

/** Their paths from the root, committed or not. */
export function markdownFiles(): string[] {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '*.md'];
  const listed = execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' }).split('\0');
  return listed.filter((path) => path && existsSync(new URL(path, ROOT)));
}

/** Every token, nested ones included. */
export function tokensIn(path: string | URL): Token[] {
  const marked = new Marked();
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(new URL(path, ROOT), 'utf8')), (token) => {
    tokens.push(token);
  });
  return tokens;
}

export function examplesIn(path: string): string[] {
  return tokensIn(path).flatMap((token) =>
    token.type === 'code' && /^(m?[jt]s|javascript|typescript)\b/.test(token.lang ?? '')
      ? `${token.text}\n`
      : [],
  );
}

/** The output that an example's `// →` comments promise. */
export function promisedBy(example: string): string {
  return [...example.matchAll(/\/\/ → (.*\n)/g)].map(([, line]) => line).join('');
}
