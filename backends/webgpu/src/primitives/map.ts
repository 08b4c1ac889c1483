/** `map@1`: a whole expression in one shader. */
import { evaluator } from '../expression/evaluator.js';
import { DTYPE_OF, type Scalar, storable } from '../expression/scalars.js';
import { operand, operandsOf, partsOf, replaced, type Term } from '../expression/term.js';
import { ELEMENT_WORK } from '../tuning.js';
import { MAX_BINDINGS, quadOf, repeat, wgsl } from '../wgsl/shader.js';
import { joined, nameOf, viewsOf } from './leaves.js';
import type { Passes } from './passes.js';
import { Traversal } from './traversal.js';
import type { View } from './views.js';

/** One binding is the result's. */
export const MAX_OPERANDS: number = MAX_BINDINGS - 1;

/** The term with few enough operands for one shader. Until it is that, its largest part that fits is computed ahead. */
export function withinBindings(
  passes: Passes,
  root: Term,
  scalar: Scalar,
  like: Pick<View, 'shape' | 'strides' | 'offset'>,
): Term {
  if (operandsOf(root).length <= MAX_OPERANDS) return root;
  const [{ part }] = partsOf(root)
    .map((part) => ({ part, count: operandsOf(part).length }))
    .filter(({ part, count }) => part.args.length > 0 && count <= MAX_OPERANDS)
    .reverse()
    .sort((a, b) => b.count - a.count);
  const values = passes.temporary(like.shape, DTYPE_OF[scalar], like);
  map(passes, part, scalar, values);
  return withinBindings(passes, replaced(root, part, operand(values)), scalar, like);
}

/** The term's operands have y's axes. */
export function map(passes: Passes, term: Term, scalar: Scalar, y: View): void {
  const root = withinBindings(passes, term, scalar, y);
  const operands = operandsOf(root);
  const traversal = new Traversal(y, viewsOf(root, y.shape.length), {
    scalar: operands.some(({ dtype }) => dtype === 'int64'),
  });
  const { source, call } = evaluator('evaluate', root, scalar);
  const resultAt = (lane: number): string => {
    const leafAt = (leaf: Term): string => {
      const name = nameOf(leaf);
      if (!leaf.view) return traversal.place(name, `at.${name}`, lane);
      return traversal.lanes === 4 ? `${name}_values[${lane}]` : `${name}_values`;
    };
    return storable(call(leafAt), scalar, y.dtype);
  };
  const load = ({ name }: View): string => `let ${name}_values = ${name}_lanes(at.${name});`;
  passes.add(
    traversal.shader(
      ELEMENT_WORK * partsOf(root).length,
      wgsl`${joined(operands.map((view) => traversal.reader(view)))}${source}
      fn value_at(at: element_places) -> ${traversal.typeOf(y)} {
        ${repeat(operands.length, (i) => load(operands[i]))}
        return ${traversal.lanes === 4 ? quadOf(resultAt) : resultAt(0)};
      }`,
    ),
  );
}
