import type { Call } from './request.js';

const MAX_PLANS = 1024;

/** Closes an object's keys. No option can be this value. */
const END = {};

/** A call's numbers and words in a row. Building a string key instead would take as long as the rest of a call. */
type Signature = unknown[];

function describeValue(value: unknown, signature: Signature): void {
  if (typeof value !== 'object' || value === null) signature.push(value);
  else if (Array.isArray(value)) {
    signature.push(Array, value.length);
    for (let i = 0; i < value.length; i++) describeValue(value[i], signature);
  } else if (Symbol.iterator in value)
    describeValue([value.constructor, ...(value as Set<unknown>)], signature);
  else {
    // An instance of a class may hold what its keys do not show, so it equals only itself.
    signature.push(value.constructor === Object ? Object : value);
    for (const key in value) {
      signature.push(key);
      describeValue(value[key as never], signature);
    }
    signature.push(END);
  }
}

function signatureOf({ operator, inputs, settings, requests }: Call): Signature {
  const signature: Signature = [operator, operator.id];
  describeValue(settings, signature);
  for (const name in inputs) {
    signature.push(name, inputs[name].dtype);
    describeValue(inputs[name].shape, signature);
  }
  for (const name in requests) signature.push(name, requests[name].accumulate);
  return signature;
}

/** A small integer, which a Map looks up fastest. */
function hashOf(signature: Signature): number {
  let hash = 0;
  const mix = (bits: number): void => {
    hash = Math.imul(hash ^ bits, 0x9e3779b1);
    hash ^= hash >>> 15;
  };
  for (const item of signature) {
    if (typeof item === 'number') mix(Number.isInteger(item) ? item : item * 2 ** 24);
    else if (typeof item === 'string') for (let i = 0; i < item.length; i++) mix(item.charCodeAt(i));
    else mix(item ? 1 : 2);
  }
  return hash >>> 2;
}

/** The plans of recent calls. Two signatures with one hash only take each other's place. */
export class PlanCache<Plan> {
  readonly #entries = new Map<number, { signature: Signature; plan: Plan }>();
  readonly #make: (call: Call) => Plan;

  constructor(make: (call: Call) => Plan) {
    this.#make = make;
  }

  get(call: Call): Plan {
    const signature = signatureOf(call);
    const hash = hashOf(signature);
    const cached = this.#entries.get(hash);
    const same = (item: unknown, i: number): boolean => Object.is(item, signature[i]);
    if (cached?.signature.length === signature.length && cached.signature.every(same)) return cached.plan;
    const plan = this.#make(call);
    if (this.#entries.size >= MAX_PLANS) this.#entries.delete(this.#entries.keys().next().value as number);
    this.#entries.set(hash, { signature, plan });
    return plan;
  }

  clear(): void {
    this.#entries.clear();
  }
}
