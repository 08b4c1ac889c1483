/** The nodes of fixtures/nodes.json, as models. */
import { readFileSync } from 'node:fs';
import { model, node, TYPES, type Values } from './build.js';

export interface Case {
  operator: string;
  opset: number;
  attributes: object;
  inputs: (Values | null)[];
  outputs: Values[];
}

export const CASES: Case[] = JSON.parse(
  readFileSync(new URL('../fixtures/nodes.json', import.meta.url), 'utf8'),
);

/** The inputs before `firstStored` are fed, and the others are initializers. */
export function modelOf({ operator, opset, attributes, inputs, outputs }: Case, firstStored: number) {
  const given = inputs.flatMap((values, index) =>
    values ? [{ name: `x${index}`, values, isFed: index < firstStored }] : [],
  );
  const named = (isFed: boolean) =>
    Object.fromEntries(given.filter((x) => x.isFed === isFed).map(({ name, values }) => [name, values]));
  const fed = named(true);
  const results = outputs.map((_, index) => `y${index}`).join(' ');
  const graph = {
    inputs: Object.fromEntries(
      Object.entries(fed).map(([name, { dtype, shape }]) => [name, { type: TYPES[dtype], shape }]),
    ),
    outputs: results,
    initializers: named(false),
    nodes: [
      node(
        operator,
        inputs.map((values, index) => (values ? `x${index}` : '_')).join(' '),
        results,
        attributes,
      ),
    ],
  };
  return { bytes: model(graph, opset), fed };
}
