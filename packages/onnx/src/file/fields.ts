import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

/** Walks the fields of one protobuf message, and holds each to the wire type that its reader expects. */
export class Fields {
  readonly #reader: BinaryReader;
  readonly #bytes: Uint8Array;
  readonly #end: number;
  #wireType: WireType = WireType.Varint;
  /** The number of the field that `next` found. */
  number = 0;

  constructor(bytes: Uint8Array, reader: BinaryReader = new BinaryReader(bytes), end: number = bytes.length) {
    this.#bytes = bytes;
    this.#reader = reader;
    this.#end = end;
  }

  /** Moves to the next field, which must then be read or skipped. */
  next(): boolean {
    if (!this.hasMore()) return false;
    [this.number, this.#wireType] = this.#reader.tag();
    return true;
  }

  hasMore(): boolean {
    if (this.#reader.pos > this.#end) throw new RangeError('a field runs past its message');
    return this.#reader.pos < this.#end;
  }

  /** What is left of this message. */
  rest(): Uint8Array {
    return this.#bytes.subarray(this.#reader.pos, this.#end);
  }

  skip(): void {
    this.#reader.skip(this.#wireType, this.number);
  }

  int32(): number {
    return this.#expect(WireType.Varint).int32();
  }

  int64(): bigint {
    return BigInt(this.#expect(WireType.Varint).int64());
  }

  float(): number {
    return this.#expect(WireType.Bit32).float();
  }

  double(): number {
    return this.#expect(WireType.Bit64).double();
  }

  string(): string {
    return this.#expect(WireType.LengthDelimited).string();
  }

  /** A view, not a copy. */
  bytes(): Uint8Array {
    return this.#expect(WireType.LengthDelimited).bytes();
  }

  message(): Fields {
    const end = this.#expect(WireType.LengthDelimited).uint32() + this.#reader.pos;
    if (end > this.#end) throw new RangeError('a message runs past the one that holds it');
    return new Fields(this.#bytes, this.#reader, end);
  }

  get isPacked(): boolean {
    return this.#wireType === WireType.LengthDelimited;
  }

  /** This field's numbers, be it one or a packed run of them. */
  *numbers<T>(wireType: WireType, read: (field: Fields) => T): Generator<T> {
    if (!this.isPacked) return yield read(this);
    const run = this.message();
    run.#wireType = wireType;
    while (run.hasMore()) yield read(run);
  }

  #expect(wireType: WireType): BinaryReader {
    if (wireType === this.#wireType) return this.#reader;
    throw new TypeError(`field ${this.number} has wire type ${this.#wireType}`);
  }
}
