import type { ConvolutionParams, Epilogue } from '@visionops/core/convolution';
import { elementCount } from '@visionops/core/operator';
import type { KernelDefinition } from '@visionops/core/recording';
import { type Convolution, isConvolution } from '../convolutions.js';
import { type Graph, type Named, type Node, Uses, type View } from '../graph.js';
import type { Work } from '../slices.js';
import type { Capabilities } from '../target.js';
import { sameView } from '../views.js';

/** A conv2d's params, with the names that its tensors have in the chain's call. */
interface Stage extends ConvolutionParams {
  readonly weightName: string;
  readonly biasName: string;
  readonly epilogue?: Epilogue;
}

/** No backend gains by sparing a smaller result, so none is asked. */
const LEAST_SPARED_ELEMENTS = 2 ** 16;

/** `conv2dChain@1`: each stage reads the last one's result, and the final one may add `residual`. */
function chainKernel(conv2d: KernelDefinition): KernelDefinition {
  return {
    id: 'conv2dChain@1',
    reference(
      { stages }: { stages: Stage[] },
      inputs: Named<Float64Array>,
      outputs: Named<Float64Array>,
      specs,
    ) {
      let { x } = inputs;
      for (const stage of stages) {
        const isLast = stage === stages.at(-1);
        const { batch, channels, height, width } = stage.y;
        const y = isLast ? outputs.y : new Float64Array(batch * channels * height * width);
        const residual = isLast ? inputs.residual : undefined;
        const own = {
          ...inputs,
          x,
          weight: inputs[stage.weightName],
          bias: inputs[stage.biasName],
          residual,
        };
        conv2d.reference(stage as never, own as never, { y } as never, specs);
        x = y;
      }
    },
  };
}

function chainOf(nodes: readonly Convolution[]): Node {
  const inputs: Record<string, View> = { x: nodes[0].inputs.x };
  const stages = nodes.map(({ params, inputs: { x: _, residual, ...own } }, i): Stage => {
    const named = (name: string): string => `${name}Of${i}`;
    for (const name in own) inputs[named(name)] = own[name];
    if (residual) inputs.residual = residual;
    const epilogue = params.epilogue && { ...params.epilogue, operands: params.epilogue.operands.map(named) };
    return { ...params, weightName: named('weight'), biasName: named('bias'), ...(epilogue && { epilogue }) };
  });
  const last = nodes[nodes.length - 1];
  const origins = nodes.flatMap((node) => node.origins);
  return { ...last, kernel: chainKernel(last.kernel), params: { stages }, inputs, origins };
}

function isStage(node: Node | undefined): node is Convolution {
  return isConvolution(node) && node.kernel.id.startsWith('conv2d@') && node.outputs.y.dtype === 'float32';
}

/** The convolution whose result only `node` needs, as its x. */
function feederOf(node: Convolution, uses: Uses): Convolution | undefined {
  const { x } = node.inputs;
  const feeder = uses.writerOf(x.buffer);
  if (!isStage(feeder) || feeder.inputs.residual || !sameView(x, feeder.outputs.y)) return undefined;
  const isPrivate =
    uses.isPrivate(x.buffer) &&
    Object.values(node.inputs).filter((view) => view.buffer === x.buffer).length === 1;
  const isWorthIt = x.buffer.kind === 'activation' && elementCount(x.shape) >= LEAST_SPARED_ELEMENTS;
  return isPrivate && isWorthIt && feeder.params.y.layout === node.params.x.layout ? feeder : undefined;
}

/** Where to cut a run that is no chain: after its smallest result, and of those the nearest to the middle. */
function cutOf(run: readonly Convolution[]): number {
  const cost = (cut: number): number => run[cut].inputs.x.buffer.length + Math.abs(cut - run.length / 2);
  let best = 1;
  for (let cut = 2; cut < run.length; cut++) if (cost(cut) < cost(best)) best = cut;
  return best;
}

/**
 * Joins convolutions that feed only one another, where the backend can run them a strip at a time and so keep their
 * results in cache. A chain takes the place of its last stage.
 */
export function* chainConvolutions(graph: Graph, target: Capabilities): Work<Graph> {
  if (!target.images) return graph;
  const uses = new Uses(graph);
  const runs = new Map<Node, Convolution[]>();
  for (const node of graph.nodes.filter(isStage)) {
    const feeder = feederOf(node, uses);
    const run = (feeder && runs.get(feeder)) ?? [];
    if (feeder) runs.delete(feeder);
    run.push(node);
    runs.set(node, run);
  }

  const replaced = new Map<Node, Node[]>();
  const pending = [...runs.values()];
  for (let run = pending.pop(); run; run = pending.pop()) {
    if (run.length < 2) continue;
    const chain = chainOf(run);
    if (target.supports(chain)) {
      for (const node of run) replaced.set(node, node === run.at(-1) ? [chain] : []);
    } else {
      const cut = cutOf(run);
      pending.push(run.slice(0, cut), run.slice(cut));
    }
    yield;
  }
  return { ...graph, nodes: graph.nodes.flatMap((node) => replaced.get(node) ?? node) };
}
