/** What a translator is, and what it is given. */
import type { Device, DType, Tensor } from '@visionops/core';
import { formatShape, type Shape } from '@visionops/core/operator';
import { refuseModel } from '../errors.js';
import type { NodeProto } from '../file/proto.js';
import { type Limits, refuseSize } from '../limits.js';
import {
  elementCount,
  HOST_ELEMENTS,
  type HostValue,
  hostValue,
  isOnHost,
  isSequence,
  numbersOf,
  type Operand,
  type Sequence,
  type Value,
} from '../values.js';
import { Attributes } from './attributes.js';
import type { Crops } from './shift.js';

/** Turns one node into calls of the public operators. */
export interface Translator {
  /** How many inputs are required. Default 1. */
  readonly inputs?: number;
  /** How many outputs it can give. Default 1. */
  readonly outputs?: number;
  /** The inputs whose values it needs on the host. */
  readonly settings?: readonly number[];
  /** Whether it runs on the host when all its inputs are there. It must call `fit` if its result can be larger. */
  readonly onHost?: boolean;
  /** The inputs of which it needs only the dtype, and which may therefore be on the device even then. */
  readonly dtypeOnly?: readonly number[];
  /** What this node needs that is missing, to follow "Conv with". `ranks` are those of the stored inputs. */
  lacks?(node: Attributes, ranks: readonly (number | undefined)[]): readonly (string | false)[];
  /** Where a size depends on data: a count, and tensors to keep. `run` gets them once the count is on the host. */
  measure?(node: Node): readonly [count: Tensor, ...kept: Tensor[]];
  run(node: Node, measured: readonly Operand[]): Operand | readonly Value[];
}

export type Translators = Readonly<Record<string, Translator>>;

/** Where a graph runs. */
export interface Setting {
  readonly opset: number;
  readonly device: Device;
  /** A reference device of the model's own, for shape arithmetic. */
  readonly host: Device;
  readonly limits: Limits;
  /** Whether `vjp` may be recording. */
  readonly differentiable: boolean;
}

/** A node and the values of its inputs. */
export class Node extends Attributes {
  readonly #setting: Setting;
  #device: Device;
  readonly #outputs: readonly string[];

  constructor(
    proto: NodeProto,
    readonly inputs: readonly (Value | undefined)[],
    setting: Setting,
    readonly crops: Crops,
    device: Device,
  ) {
    super(proto, setting.opset);
    this.#setting = setting;
    this.#device = device;
    this.#outputs = proto.outputs;
  }

  get outputCount(): number {
    return this.#outputs.length;
  }

  /** Without those that are omitted. */
  get namedOutputs(): number {
    return this.#outputs.filter(Boolean).length;
  }

  /** Announces the result's shape, before any input is taken as a tensor. A large result is made on the device. */
  fit(shape: Shape): void {
    checkElements(shape, this.#setting.limits);
    if (elementCount(shape) > HOST_ELEMENTS) this.#device = this.#setting.device;
  }

  given(index: number): boolean {
    return this.inputs[index] !== undefined;
  }

  /** An input, wherever it lives. */
  input(index: number): Operand {
    const value = this.inputs[index] ?? refuseModel(`input ${index} is missing`);
    return isSequence(value) ? refuseModel(`input ${index} must be a tensor, got a sequence`) : value;
  }

  all(): Operand[] {
    return this.inputs.map((_, index) => this.input(index));
  }

  sequence(index: number): Sequence {
    const value = this.inputs[index];
    return value && isSequence(value) ? value : refuseModel(`input ${index} must be a sequence`);
  }

  /** An input, on the device that this node runs on. `D` is taken on trust, since every operator checks dtypes. */
  tensor<D extends DType = 'float32'>(index: number): Tensor<D> {
    return this.place(this.input(index));
  }

  optional<D extends DType = 'float32'>(index: number): Tensor<D> | undefined {
    return this.given(index) ? this.tensor(index) : undefined;
  }

  place<D extends DType = 'float32'>(operand: Operand): Tensor<D> {
    if (!isOnHost(operand)) return operand as Tensor<D>;
    const { data, shape, dtype, twin } = operand;
    const tensor = twin?.device === this.#device ? twin : this.#device.tensor(data, shape, dtype);
    if (!this.#isWeight(operand) && !data.some(Boolean)) this.crops.noteZeros(tensor);
    return tensor as Tensor<D>;
  }

  constant<D extends DType = 'float32'>(dtype: DType, shape: Shape, values: readonly number[]): Tensor<D> {
    return this.place(hostValue(dtype, shape, values));
  }

  /** Whether a gradient may flow to a value, which must then take part as a tensor. */
  #isWeight({ twin }: HostValue): boolean {
    return twin !== undefined && this.#setting.differentiable;
  }

  /** An input's one element, if a plain number can stand for it. */
  immediate(index: number): number | undefined {
    const operand = this.input(index);
    if (!isOnHost(operand) || operand.data.length !== 1 || operand.dtype === 'bool') return undefined;
    if (this.#isWeight(operand)) return undefined;
    const [value] = numbersOf(operand);
    return operand.dtype !== 'int64' || Number.isSafeInteger(value) ? value : undefined;
  }

  /** The values of one of the translator's `settings`. */
  numbers(index: number): number[] | undefined {
    return this.given(index) ? numbersOf(this.input(index) as HostValue) : undefined;
  }

  /** Like `numbers`, for an input that must have one element. */
  number(index: number, fallback?: number): number {
    if (!this.given(index) && fallback !== undefined) return fallback;
    const operand = this.input(index) as HostValue;
    if (operand.data.length === 1) return numbersOf(operand)[0];
    return refuseModel(`input ${index} must have one element, got ${formatShape(operand.shape)}`);
  }

  /** Integers that later opsets moved from an attribute to an input. */
  moved(attribute: string, index: number): number[] | undefined {
    return this.numbers(index) ?? this.ints(attribute);
  }
}

export function checkElements(shape: Shape, { maxElements }: Limits): void {
  if (elementCount(shape) <= maxElements) return;
  refuseSize(`the result would be ${formatShape(shape)}, more than maxElements (${maxElements})`);
}
