/** A linked graph as steps. A step that branches or loops answers with the steps that take its place. */
import { located } from '../errors.js';
import type { Graph, LinkedNode, Slot } from '../graph/link.js';
import { TRANSLATORS } from '../operators/index.js';
import type { Translator } from '../operators/node.js';
import type { Operand } from '../values.js';
import { ifStep, loopStep } from './control.js';
import type { Frame } from './frame.js';
import { translate } from './translate.js';

export interface Step {
  readonly id: number;
  readonly node: LinkedNode;
  /** It waits for these, and keeps them alive. */
  readonly uses: readonly Slot[];
  /** Those of `uses` that must be on the host. */
  readonly settings: readonly Slot[];
  /** Whether it begins a loop's iteration. */
  readonly iterates?: boolean;
  run(frame: Frame): readonly Step[];
}

/** Folding recurses along a chain of constant nodes. */
const MAX_FOLD_DEPTH = 32;

/** The steps of a model. */
export class Program {
  readonly steps: readonly Step[];
  /**
   * Steps that use only stored tensors, by their results. They run on demand, in the piece of the graph that
   * needs them, so that `compile` sees a constant there and not an input.
   */
  readonly folds = new Map<Slot, { readonly step: Step; readonly depth: number }>();
  #ids = 0;

  constructor(readonly graph: Graph) {
    this.steps = this.stepsOf(graph);
  }

  step(step: Omit<Step, 'id'>): Step {
    this.#ids++;
    return { id: this.#ids, ...step };
  }

  /** For a value that the file has no name for. */
  slot(name: string): Slot {
    this.#ids++;
    return { id: -this.#ids, name, isUsed: true };
  }

  stepsOf({ nodes }: Graph): Step[] {
    return nodes.flatMap((node) => {
      try {
        return this.#stepsFor(node);
      } catch (error) {
        throw located(node.label, error);
      }
    });
  }

  #stepsFor(node: LinkedNode): Step[] {
    const { operator } = node.proto;
    if (operator === 'If') return [ifStep(this, node)];
    if (operator === 'Loop') return [loopStep(this, node)];
    const translator = TRANSLATORS.get(operator) as Translator;
    const settings = (translator.settings ?? []).flatMap((index) => node.inputs[index] ?? []);
    if (translator.measure) return this.#measuredSteps(node, translator, settings);
    const run = (frame: Frame): Step[] => frame.assign(node.outputs, translate(frame, node, translator));
    const step = this.step({ node, uses: node.uses, settings, run });
    const depthOf = (slot: Slot): number =>
      slot.stored ? 0 : (this.folds.get(slot)?.depth ?? MAX_FOLD_DEPTH);
    const depth = 1 + node.uses.reduce((most, slot) => Math.max(most, depthOf(slot)), 0);
    if (depth > MAX_FOLD_DEPTH) return [step];
    for (const slot of node.outputs) if (slot) this.folds.set(slot, { step, depth });
    return [];
  }

  #measuredSteps(node: LinkedNode, translator: Translator, settings: readonly Slot[]): Step[] {
    const name = node.proto.outputs[0];
    const [count, kept] = [this.slot(`the size of ${name}`), this.slot(name)];
    const measure = (frame: Frame): Step[] => {
      const [size, ...rest] = translate(frame, node, {
        ...translator,
        run: translator.measure,
      } as Translator);
      return frame.assign([count, kept], [size, rest as Operand[]]);
    };
    const finish = (frame: Frame): Step[] => {
      const measured = [frame.get(count), frame.get(kept)].flat();
      // In a loop, the next iteration must wait for its own.
      frame.forget([count, kept]);
      return frame.assign(node.outputs, translate(frame, node, translator, measured));
    };
    return [
      this.step({ node, uses: node.uses, settings, run: measure }),
      this.step({ node, uses: [...node.uses, count, kept], settings: [count], run: finish }),
    ];
  }
}
