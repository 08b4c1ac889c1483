/** Convolutions and matrix products, as the kernels that can finish their own results. */
import type { ActivationParams, ConvolutionSettings, Epilogue } from '@visionops/core/convolution';
import { domainOf } from '@visionops/core/primitives';
import { assemble, FUSED_GEMM, leavesOf } from '@visionops/core/recording';
import { type Convolution, isConvolution } from '../../convolutions.js';
import { isConstant, kindFrom, type Node, type View } from '../../graph.js';
import { type Formula, isLeaf, mapNode, rewrite } from '../../nodes.js';
import { split } from '../../rebase.js';
import { fresh, isWhole, movesAlong, orderOf, sameView, viewOf } from '../../views.js';
import type { Affine } from './stages.js';

/** What is to be fused. Its leaves have y's shape, and y itself stands for the affine result in `epilogue`. */
export interface Finish extends Affine {
  readonly classic?: ActivationParams;
  readonly epilogue?: Formula;
}

export interface Product {
  readonly channelAxis: number;
  readonly shifts: boolean;
  readonly scales: boolean;
  readonly hasClassic: boolean;
  takesResidual(view: View): boolean;
  /** The nodes that compute its new operands, and then itself. */
  finished(finish: Finish): Node[];
}

export function isPerChannel(view: View, channelAxis: number): boolean {
  return view.shape.every((_, axis) => axis === channelAxis || !movesAlong(view, axis));
}

/** Computes a product's new operands from per-channel formulas. */
class Operands {
  readonly nodes: Node[] = [];
  readonly #y: View;
  readonly #axis: number;

  constructor(y: View, channelAxis: number) {
    this.#y = y;
    this.#axis = channelAxis;
  }

  /** A vector of one value for each channel, as a leaf. */
  spread(vector: View): View {
    const { shape } = this.#y;
    return {
      ...vector,
      shape,
      strides: shape.map((_, axis) => (axis === this.#axis ? vector.strides[0] : 0)),
    };
  }

  /** A formula's values as a whole tensor, by default with one for each channel. */
  vector(formula: Formula, length = this.#y.shape[this.#axis]): View {
    const values = this.#over(formula, [length], [1]);
    if (isLeaf(values) && isWhole(values) && values.dtype === this.#y.dtype) return values;
    return this.#compute(values, [length]);
  }

  /** `weight` times the scale, whose channel is the sum of each index times its `steps`. */
  scaled(weight: View, steps: readonly number[], scale: Formula): View {
    return this.#compute(
      ['mul', weight, this.#over(scale, weight.shape, steps)],
      weight.shape,
      orderOf(weight),
    );
  }

  /** What the affine form adds, given the bias that was there. */
  shiftOf({ scale, shift }: Affine, bias: View | undefined): Formula | undefined {
    const scaled: Formula | undefined = bias && scale !== undefined ? ['mul', bias, scale] : bias;
    return scaled !== undefined && shift !== undefined ? ['add', scaled, shift] : (scaled ?? shift);
  }

  epilogue(formula: Formula): { epilogue: Epilogue; inputs: Record<string, View> } {
    const leaves = leavesOf(formula).filter((leaf) => leaf !== this.#y);
    const vectors = leaves.map((leaf) => this.vector(leaf, movesAlong(leaf, this.#axis) ? undefined : 1));
    const inputs = Object.fromEntries(vectors.map((vector, i) => [`operand${i + 1}`, vector]));
    const program = assemble(formula, [this.#y, ...leaves], domainOf(this.#y.dtype));
    return { epilogue: { program, operands: Object.keys(inputs) }, inputs };
  }

  #over(formula: Formula, shape: View['shape'], steps: readonly number[]): Formula {
    return rewrite(formula, (part) => {
      if (!isLeaf(part)) return undefined;
      const stride = movesAlong(part, this.#axis) ? part.strides[this.#axis] : 0;
      return { ...part, shape, strides: steps.map((step) => step * stride + 0) };
    });
  }

  #compute(formula: Formula, shape: View['shape'], order?: readonly number[]): View {
    const { dtype } = this.#y;
    const y = fresh(kindFrom(leavesOf(formula)), { shape, dtype }, order);
    this.nodes.push(mapNode(formula, { shape, axes: [], domain: domainOf(dtype) }, y, []));
    return y;
  }
}

function scaledWeight(
  { kernel, params, inputs, dense }: Convolution,
  scale: Formula,
  operands: Operands,
): View {
  const { weightLayout } = (dense as Required<Node>['dense']).settings as ConvolutionSettings;
  const { weight } = inputs;
  // The axis that runs through all groups. In a transposed convolution, O has only one group's channels.
  const grouped = weightLayout.indexOf(kernel.id.startsWith('conv2dTranspose') ? 'I' : 'O');
  const factors = weight.shape.map((size, axis) =>
    axis === grouped ? [params.groups, size / params.groups] : [size],
  );
  const steps = [...weightLayout].map((letter) => Number(letter === 'O'));
  const byGroup = steps.toSpliced(grouped, 0, params.y.channels / params.groups);
  return viewOf(operands.scaled(split(weight, factors), byGroup, scale).buffer, weight.shape);
}

function convolutionProduct(node: Convolution): Product {
  const { params, inputs, outputs } = node;
  const channelAxis = params.y.layout.indexOf('C');
  const isBare = params.activation.kind === 'none';
  return {
    channelAxis,
    shifts: isBare,
    scales: !inputs.residual && isConstant(inputs.weight) && inputs.weight.buffer.length > 0,
    hasClassic: isBare,
    takesResidual: (view) => !inputs.residual && isWhole(view),
    finished(finish) {
      const { scale, residual, classic } = finish;
      const operands = new Operands(outputs.y, channelAxis);
      const shift = operands.shiftOf(finish, inputs.bias && operands.spread(inputs.bias));
      const fused = finish.epilogue === undefined ? undefined : operands.epilogue(finish.epilogue);
      const all = {
        ...inputs,
        ...(scale !== undefined && { weight: scaledWeight(node, scale, operands) }),
        ...(shift !== undefined && { bias: operands.vector(shift) }),
        ...(residual && { residual }),
        ...fused?.inputs,
      };
      const kernel = fused ? { ...node.kernel, id: node.kernel.id.replace('@1', '@2') } : node.kernel;
      const changes = { ...(classic && { activation: classic }), ...(fused && { epilogue: fused.epilogue }) };
      return [...operands.nodes, { ...node, kernel, params: { ...params, ...changes }, inputs: all }];
    },
  };
}

function gemmProduct(node: Node): Product {
  const { a, b, bias } = node.inputs;
  const { y } = node.outputs;
  const channelAxis = y.shape.length - 1;
  // A bias may have any strides. One that varies down the columns stays as it is.
  const isBare = !bias || isPerChannel(bias, channelAxis);
  return {
    channelAxis,
    shifts: isBare,
    scales: isConstant(b) && b.shape.length === 2 && b.shape[0] > 0,
    hasClassic: false,
    takesResidual: (view) => sameView({ ...view, buffer: y.buffer, offset: y.offset }, y),
    finished(finish) {
      const { scale, residual, epilogue } = finish;
      const operands = new Operands(y, channelAxis);
      const shift = isBare ? operands.shiftOf(finish, bias) : undefined;
      const added = shift === undefined ? bias : operands.spread(operands.vector(shift));
      const fused = residual || epilogue !== undefined ? operands.epilogue(epilogue ?? y) : undefined;
      const weight = scale === undefined ? b : operands.scaled(b, [0, 1], scale);
      const inputs = {
        a,
        b: weight,
        ...(added && { bias: added }),
        ...(residual && { residual }),
        ...fused?.inputs,
      };
      const kernel = fused && { kernel: FUSED_GEMM, params: { epilogue: fused.epilogue } };
      return [...operands.nodes, { ...node, ...kernel, inputs }];
    },
  };
}

/** The node as a product, if it is one of floats that has no epilogue yet. */
export function productOf(node: Node): Product | undefined {
  if (!node.outputs.y?.dtype.startsWith('float')) return undefined;
  if (isConvolution(node)) return node.params.epilogue ? undefined : convolutionProduct(node);
  return node.kernel.id === 'gemm@1' ? gemmProduct(node) : undefined;
}
