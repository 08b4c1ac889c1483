/** If and Loop. Their subgraphs' steps join those of the graph around them, and are compiled with them. */
import { formatShape } from '@visionops/core/operator';
import { concat } from '@visionops/rearrange';
import { refuseModel } from '../errors.js';
import { dtypeOf, type ValueInfo } from '../file/proto.js';
import type { Graph, LinkedNode, Slot } from '../graph/link.js';
import { missing } from '../operators/attributes.js';
import { checkElements, Node } from '../operators/node.js';
import { type HostValue, hostValue, isSequence, numbersOf, type Operand, type Sequence } from '../values.js';
import type { Frame } from './frame.js';
import type { Program, Step } from './steps.js';

function subgraph(node: LinkedNode, name: string, inputs: number, outputs: number): Graph {
  const graph = node.subgraphs.get(name) ?? missing(name);
  if (graph.inputs.length === inputs && graph.outputs.length >= outputs) return graph;
  const found = `${graph.inputs.length} and ${graph.outputs.length}`;
  return refuseModel(`${name} must have ${inputs} inputs and ${outputs} outputs, got ${found}`);
}

function scalarIn(frame: Frame, slot: Slot): number {
  const value = frame.get(slot) as HostValue;
  if (value.data.length === 1) return numbersOf(value)[0];
  return refuseModel(`${slot.name} must have one element, got ${formatShape(value.shape)}`);
}

export function ifStep(program: Program, node: LinkedNode): Step {
  const condition = node.inputs[0] ?? refuseModel('the condition is missing');
  const [whenTrue, whenFalse] = ['then_branch', 'else_branch'].map((name) => {
    const branch = subgraph(node, name, 0, node.outputs.length);
    const leave = (frame: Frame): Step[] => {
      const results = branch.outputs.map((slot) => frame.get(slot));
      frame.forget(branch.slots);
      return frame.assign(node.outputs, results);
    };
    return [
      ...program.stepsOf(branch),
      program.step({ node, uses: branch.outputs, settings: [], run: leave }),
    ];
  });
  const run = (frame: Frame): Step[] => (scalarIn(frame, condition) ? whenTrue : whenFalse);
  return program.step({ node, uses: node.uses, settings: [condition], run });
}

/** One value from each iteration, along a new first axis. */
function stacked(frame: Frame, { proto }: LinkedNode, parts: Sequence, declared: ValueInfo): Operand {
  if (parts.length === 0) {
    const shape = (declared.shape ?? []).map((size) => size ?? 0);
    return hostValue(dtypeOf(declared.dataType) ?? 'float32', [0, ...shape], []);
  }
  checkElements([parts.length, ...parts[0].shape], frame.machine.limits);
  const node = new Node(proto, [], frame.machine, frame.crops, frame.machine.device);
  return concat(parts.map((part) => node.place(part).reshape([1, ...part.shape])));
}

export function loopStep(program: Program, node: LinkedNode): Step {
  const [limit, firstCondition, ...firstValues] = node.inputs;
  const body = subgraph(
    node,
    'body',
    2 + firstValues.length,
    1 + Math.max(node.outputs.length, firstValues.length),
  );
  const [iteration, condition, ...carried] = body.inputs;
  const scanned = body.outputs.slice(1 + carried.length);
  const scans = scanned.map(({ name }) => program.slot(name));
  const bounds = limit ? [limit] : [];
  const state = [...bounds, iteration, ...scans, ...body.captures];
  const bodySteps = program.stepsOf(body);

  const start = (frame: Frame): Step[] => {
    const proceed = firstCondition ? frame.get(firstCondition) : hostValue('bool', [], [1]);
    const values = firstValues.map((slot) => frame.get(slot ?? refuseModel('a carried value is missing')));
    frame.assign(body.inputs, [hostValue('int64', [], [0]), proceed, ...values]);
    frame.assign(
      scans,
      scans.map(() => []),
    );
    return [test];
  };
  const iterateOrLeave = (frame: Frame): Step[] => {
    const isWithinLimit = !limit || scalarIn(frame, iteration) < scalarIn(frame, limit);
    if (isWithinLimit && scalarIn(frame, condition)) {
      frame.countIteration();
      return [...bodySteps, next];
    }
    const declared = body.proto.outputs.slice(1 + carried.length);
    const stacks = scans.map((slot, index) =>
      stacked(frame, node, frame.get(slot) as Sequence, declared[index]),
    );
    const results = [...carried.map((slot) => frame.get(slot)), ...stacks];
    frame.forget([...body.slots, ...scans]);
    return frame.assign(node.outputs, results);
  };
  const carryOver = (frame: Frame): Step[] => {
    const values = body.outputs.slice(0, 1 + carried.length).map((slot) => frame.get(slot));
    const grown = scans.map((slot, index) => {
      const part = frame.get(scanned[index]);
      return isSequence(part)
        ? refuseModel('a scan output must be a tensor')
        : [...(frame.get(slot) as Sequence), part];
    });
    const count = hostValue('int64', [], [scalarIn(frame, iteration) + 1]);
    // The next iteration's steps must wait for its own values.
    frame.forget(body.slots);
    frame.assign([...body.inputs, ...scans], [count, ...values, ...grown]);
    return [test];
  };

  const settings = [...bounds, condition];
  const test: Step = program.step({
    node,
    uses: [...state, ...body.inputs],
    settings,
    iterates: true,
    run: iterateOrLeave,
  });
  const next: Step = program.step({ node, uses: [...state, ...body.outputs], settings: [], run: carryOver });
  return program.step({ node, uses: node.uses, settings: [], run: start });
}
