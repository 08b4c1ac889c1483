/** An ONNX model of one node, in the field numbers of onnx.proto. Every number and length here is below 128. */
type Bytes = number[];

const integer = (field: number, value: number): Bytes => [field << 3, value];
const message = (field: number, ...parts: Bytes[]): Bytes => [
  (field << 3) | 2,
  parts.flat().length,
  ...parts.flat(),
];
const text = (field: number, value: string): Bytes => message(field, [...Buffer.from(value)]);

/** y = Conv(x, w) in float32, padded to x's size. */
export function convolutionModel(): Bytes {
  const [FLOAT, STRING] = [1, 3];
  const tensor = (field: number, name: string) =>
    message(field, text(1, name), message(2, message(1, integer(1, FLOAT))));
  // The attribute's type is field 20, whose key takes two bytes.
  const padding = message(5, text(1, 'auto_pad'), text(4, 'SAME_UPPER'), [0xa0, 0x01, STRING]);
  const node = message(1, text(1, 'x'), text(1, 'w'), text(2, 'y'), text(4, 'Conv'), padding);
  const graph = message(7, node, text(2, 'conv'), tensor(11, 'x'), tensor(11, 'w'), tensor(12, 'y'));
  return [...integer(1, 9), ...graph, ...message(8, integer(2, 19))];
}
