import { expect, test } from 'vitest';
import { minifyWgsl } from '../scripts/minify-wgsl.js';

test.for([
  ['let a = b + 1;', 'let a=b+1;'],
  ['a; // why\n  b;', 'a;b;'],
  ['a; //why\r\n  b;\r\n', 'a;b;'],
  ['return// why\nvalue;', 'return value;'],
  ['(a - -b)', '(a- -b)'],
  ['(a & &b, a / *b, a - > b)', '(a& &b,a/ *b,a- >b)'],
  ['var a: array<vec4<f32> > = b;', 'var a:array<vec4<f32> > =b;'],
  ['(a <= b && c >> 0x1p-24)', '(a<=b&&c>>0x1p-24)'],
])('%j becomes %j', ([wgsl, minified]) => expect(minifyWgsl(wgsl)).toBe(minified));

test.for([
  [' let a = b - ', ' let a=b- '],
  [' = b + ', ' =b+'],
  [' ; return ', ';return '],
  ['\n', ' '],
])('the fragment %j keeps the spaces that a substitution may need', ([wgsl, minified]) =>
  expect(minifyWgsl(wgsl)).toBe(minified),
);

test.for(['a; /* why */ b;', 'a; // as many as '])('%j is refused', (wgsl) =>
  expect(() => minifyWgsl(wgsl)).toThrow(/comment/),
);
