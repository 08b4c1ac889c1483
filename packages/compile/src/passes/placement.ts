/** While layouts are being assigned: where each traced buffer's elements now lie, and the nodes so far. */
import { append, type Buffer, kindFrom, type Node, type View } from '../graph.js';
import { copyNode } from '../nodes.js';
import { factorsOf, type Move, rebase, split } from '../rebase.js';
import { fresh, isBroadcast, isWhole, sameNumbers, sameView } from '../views.js';

/** The most axes that a primitive's operand has. */
export const MAX_RANK = 16;

export class Placement {
  readonly nodes: Node[] = [];
  readonly #moves = new Map<Buffer, Move>();
  readonly #copies = new Map<Buffer, { of: View; copy: View }[]>();
  readonly #restored = new Set<Buffer>();

  moveOf({ buffer }: View): Move | undefined {
    return this.#moves.get(buffer);
  }

  /** A new buffer for a node's result, with its axes in `order`. */
  place(result: View, order?: readonly number[]): View {
    if (result.buffer.length === 0) return result;
    const to = fresh(result.buffer.kind, result, order);
    if (sameView(result, { ...to, buffer: result.buffer })) return result;
    this.#moves.set(result.buffer, { from: result, to });
    return to;
  }

  /** Where a traced view's elements lie, if strides can say that. */
  find(view: View): View | undefined {
    const move = this.moveOf(view);
    return move ? rebase(view, move) : view;
  }

  /** A traced view's elements as a whole dense tensor, without a copy. */
  findWhole(view: View): View | undefined {
    const found = this.find(view);
    return found && isWhole(found) ? found : undefined;
  }

  whole(view: View): View {
    return this.findWhole(view) ?? this.copy(view);
  }

  /** A traced view's elements, copied in `order` if no strides lead to them. */
  strided(view: View, order?: readonly number[]): View {
    return this.find(view) ?? (isBroadcast(view) ? this.#restore(view) : this.copy(view, order));
  }

  /** All readers that want one view in one order share a copy. */
  copy(view: View, order?: readonly number[]): View {
    const copy = fresh(kindFrom([view]), view, order);
    const isSame = (made: { of: View; copy: View }): boolean =>
      sameView(made.of, view) && sameNumbers(made.copy.strides, copy.strides);
    const made = this.#copies.get(view.buffer)?.find(isSame);
    if (made) return made.copy;
    append(this.#copies, view.buffer, { of: view, copy });

    const found = this.find(view);
    const factors = found ? undefined : factorsOf(view, this.moveOf(view) as Move);
    const finer = factors && factors.flat().length <= MAX_RANK && this.find(split(view, factors));
    if (finer) this.nodes.push(copyNode(finer, split(copy, factors)));
    else this.nodes.push(copyNode(found ?? this.#restore(view), copy));
    return copy;
  }

  /** The last resort: the whole buffer goes back to its traced order, where every view of it holds. */
  #restore(view: View): View {
    const { from, to } = this.moveOf(view) as Move;
    if (!this.#restored.has(view.buffer)) this.nodes.push(copyNode(to, from));
    this.#restored.add(view.buffer);
    return view;
  }
}
