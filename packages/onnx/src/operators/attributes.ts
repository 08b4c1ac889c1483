import { refuseModel } from '../errors.js';
import type { Attribute, NodeProto, TensorProto } from '../file/proto.js';

/** A node's attributes. One that has no fallback is required. */
export class Attributes {
  readonly #attributes: NodeProto['attributes'];

  constructor(
    proto: NodeProto,
    readonly opset: number,
  ) {
    this.#attributes = proto.attributes;
  }

  has(name: string): boolean {
    return this.#attributes.has(name);
  }

  int(name: string, fallback?: number): number {
    return Number(this.#get(name, 'int') ?? fallback ?? missing(name));
  }

  flag(name: string, fallback = false): boolean {
    return this.int(name, Number(fallback)) !== 0;
  }

  float(name: string, fallback?: number): number {
    return this.#get(name, 'float') ?? fallback ?? missing(name);
  }

  /** A single integer counts as a list of one. */
  ints(name: string): number[] | undefined {
    const single = this.#attributes.get(name);
    if (single?.int !== undefined && !single.ints) return [Number(single.int)];
    return this.#get(name, 'ints')?.map(Number);
  }

  floats(name: string): number[] | undefined {
    return this.#get(name, 'floats');
  }

  string(name: string, fallback?: string): string {
    return this.#get(name, 'string') ?? fallback ?? missing(name);
  }

  /** What a string attribute means, by a table of its values. */
  choice<T>(name: string, fallback: string, meanings: Readonly<Record<string, T>>): T {
    const value = this.string(name, fallback);
    if (Object.hasOwn(meanings, value)) return meanings[value];
    return refuseModel(
      `attribute ${name} must be one of ${Object.keys(meanings).join(', ')}, got '${value}'`,
    );
  }

  stored(name: string): TensorProto | undefined {
    return this.#get(name, 'tensor');
  }

  #get<Kind extends keyof Attribute>(name: string, kind: Kind): Attribute[Kind] | undefined {
    const attribute = this.#attributes.get(name);
    if (!attribute) return undefined;
    return attribute[kind] ?? refuseModel(`attribute ${name} must have the type ${kind}`);
  }
}

export function missing(attribute: string): never {
  return refuseModel(`attribute ${attribute} is missing`);
}
