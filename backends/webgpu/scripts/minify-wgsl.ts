/** WGSL without its comments and spare spaces. The tokens stay as they are: https://www.w3.org/TR/WGSL/#tokens */

/** A word is a name, a number or a path like `u.size.x`. Longer operators come first, as WGSL takes the longest match. */
const TOKEN = /\/\/[^\n\r]*|\/\*|\s+|[\w.]+|<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*/%&|^<>=!]=|./g;

/** What a substitution may start and end with, one token of each kind that could fuse with its neighbour. */
const PASTED_STARTS = ['a', '-', '&', '*'];
const PASTED_ENDS = ['a', '>'];

function tokensOf(wgsl: string): string[] {
  return wgsl.match(TOKEN) ?? [];
}

function isBlank(token: string): boolean {
  return /^(\s|\/\/)/.test(token);
}

/** `undefined` is whatever gets pasted beside the text. */
function needsSpace(left: string | undefined, right: string | undefined): boolean {
  const lefts = left === undefined ? PASTED_ENDS : [left];
  const rights = right === undefined ? PASTED_STARTS : [right];
  return lefts.some((a) => rights.some((b) => tokensOf(a + b)[0] !== a));
}

/** `wgsl` may be a fragment: the text between two of a template's substitutions. */
export function minifyWgsl(wgsl: string): string {
  const tokens = tokensOf(wgsl);
  if (tokens.includes('/*')) throw new Error(`use line comments in WGSL, not block comments: ${wgsl}`);
  if (tokens.at(-1)?.startsWith('//'))
    throw new Error(`a WGSL comment must end before a substitution or the template's end: ${tokens.at(-1)}`);

  let minified = '';
  let previous: string | undefined;
  let afterBlank = false;
  for (const token of [...tokens, undefined]) {
    if (token !== undefined && isBlank(token)) {
      afterBlank = true;
      continue;
    }
    if (afterBlank && needsSpace(previous, token)) minified += ' ';
    minified += token ?? '';
    previous = token;
    afterBlank = false;
  }
  return minified;
}
