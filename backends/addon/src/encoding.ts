/** A call's params and specs, or a device's settings, as they cross to C++. See `Fields::decode` in native/fields.cc. */
import type { CallSpecs, OperandSpec } from '@visionops/core/plugin';

/** A tree in preorder. Two flat lists cross in a fraction of the time that as many properties would. */
export interface Encoded {
  /** Each value's tag, and then its number, or its length and its items if they are numbers. */
  readonly numbers: Float64Array;
  /** The keys and the texts, each followed by a zero. */
  readonly words: string;
}

const [ABSENT, NUMBER, TEXT, NUMBERS, ARRAY, OBJECT] = [0, 1, 2, 3, 4, 5];

/** Holds all but a call with long tables. */
const USUAL_NUMBERS = 1024;

function isNumeric(item: unknown): boolean {
  return typeof item === 'number' || typeof item === 'boolean' || typeof item === 'bigint';
}

class Encoder {
  #numbers = new Float64Array(USUAL_NUMBERS);
  #length = 0;
  #words = '';

  get encoded(): Encoded {
    return { numbers: this.#numbers.subarray(0, this.#length), words: this.#words };
  }

  add(value: unknown): void {
    if (value === undefined || value === null) this.#addTag(ABSENT, 0);
    else if (typeof value === 'string') {
      this.#addTag(TEXT, 0);
      this.#words += `${value}\0`;
    } else if (typeof value !== 'object') this.#addTag(NUMBER, Number(value));
    else if (Array.isArray(value) ? value.every(isNumeric) : ArrayBuffer.isView(value))
      this.#addNumbers(value as ArrayLike<number>);
    else if (Array.isArray(value)) {
      this.#addTag(ARRAY, value.length);
      for (let i = 0; i < value.length; i++) this.add(value[i]);
    } else {
      const keys = Object.keys(value);
      this.#addTag(OBJECT, keys.length);
      for (let i = 0; i < keys.length; i++) {
        this.#words += `${keys[i]}\0`;
        this.add(value[keys[i] as never]);
      }
    }
  }

  #addTag(tag: number, number: number, room = 0): void {
    const needed = this.#length + 2 + room;
    if (needed > this.#numbers.length) {
      const full = this.#numbers;
      this.#numbers = new Float64Array(needed + full.length);
      this.#numbers.set(full);
    }
    this.#numbers[this.#length++] = tag;
    this.#numbers[this.#length++] = number;
  }

  #addNumbers(list: ArrayLike<number>): void {
    this.#addTag(NUMBERS, list.length, list.length);
    for (let i = 0; i < list.length; i++) this.#numbers[this.#length++] = Number(list[i]);
  }
}

/** No key or text may hold a zero, and none that an operator gives its kernel does. */
export function encode(value: object): Encoded {
  const encoder = new Encoder();
  encoder.add(value);
  return encoder.encoded;
}

function listOf(specs: Readonly<Record<string, OperandSpec & { accumulate?: boolean }>>): object[] {
  return Object.keys(specs).map((name) => {
    const { dtype, shape, strides, offset, accumulate = false } = specs[name];
    return { name, dtype, shape, strides, offset, accumulate };
  });
}

/** A run's buffers are the inputs and then the outputs, each in the order of `specs`. */
export function descriptionOf(op: string, params: unknown, { inputs, outputs }: CallSpecs): object {
  return { op, params, inputs: listOf(inputs), outputs: listOf(outputs) };
}
