import type { Draw } from '../draw.js';
import { isFloat } from '../draw.js';
import { EVERY, type Family, FLOATS, families, NUMBERS, nonzero, positive, type Sketch } from '../family.js';

type Change = (value: number) => number;

function unary(change?: Change, options?: (d: Draw) => Sketch['options']): Family['draw'] {
  return (d) => ({ inputs: { x: d.tensor(d.shape(), change) }, options: options?.(d) ?? {} });
}

function plainNumber(d: Draw): number {
  const [fraction, whole] = [d.pick([0.5, 2, 3, -1, -0.5, 1.75]), d.from(1, 3)];
  return isFloat(d.dtype) ? fraction : d.dtype === 'bool' ? 1 : whole;
}

/** Either operand may be broadcast, or a plain number. */
function binary(changeA?: Change, changeB?: Change): Family['draw'] {
  return (d) => {
    const shape = d.shape();
    const [a, b] = [d.tensor(d.within(shape), changeA), d.tensor(d.within(shape), changeB)];
    const [whole, plain] = [d.tensor(shape, changeA), plainNumber(d)];
    const forms = [
      { a, b },
      { a: whole, b },
      { a: whole, b: plain },
      { a: Math.abs(plain), b },
    ];
    return { inputs: forms[d.purpose.forPyTorch ? d.turn % 4 : d.below(4)] };
  };
}

export const ELEMENTWISE: readonly Family[] = [
  families(
    'neg abs sign floor ceil round trunc relu relu6',
    NUMBERS,
    'exact',
    1,
    unary((x) => 2 * x),
  ),
  families('square', NUMBERS, 'own', 1, unary()),
  families('exp expm1 erf tanh sigmoid silu mish', FLOATS, 'own', 1, unary()),
  families('sqrt rsqrt log log1p reciprocal', FLOATS, 'own', 1, unary(positive)),
  families('sin cos hardSwish', FLOATS, 'unit', 1, unary()),
  families(
    'gelu',
    FLOATS,
    'unit',
    2,
    unary(undefined, (d) => ({ approximate: d.cycle([undefined, 'tanh']) })),
  ),
  families(
    'leakyRelu',
    FLOATS,
    'own',
    2,
    unary(undefined, (d) => d.cycle([{}, { negativeSlope: -0.25 }])),
  ),
  families(
    'hardSigmoid',
    FLOATS,
    'unit',
    2,
    unary(undefined, (d) => d.cycle([{}, { alpha: 0.25, beta: 0.375 }])),
  ),
  families(
    'elu',
    FLOATS,
    'own',
    2,
    unary(undefined, (d) => d.cycle([{}, { alpha: 2 }])),
  ),
  families(
    'selu',
    FLOATS,
    'own',
    2,
    unary(undefined, (d) => d.cycle([{}, { alpha: 2, scale: 3 }])),
  ),
  families(
    'softplus',
    FLOATS,
    'own',
    2,
    unary(undefined, (d) => d.cycle([{}, { beta: 2, threshold: 3 }])),
  ),
  families('logicalNot', ['bool'], 'exact', 1, unary()),
  families('add sub mul', NUMBERS, 'own', 3, binary()),
  families('div fmod remainder', NUMBERS, 'own', 2, binary(undefined, nonzero)),
  families('pow', NUMBERS, 'own', 3, (d) =>
    (isFloat(d.dtype) ? binary(positive, (b) => b / 2) : binary(undefined, (b) => b % 5))(d),
  ),
  families('maximum minimum', NUMBERS, 'exact', 1, binary(Math.round, Math.round)),
  families('eq ne lt le gt ge', EVERY, 'exact', 1, binary(Math.round, Math.round)),
  families('logicalAnd logicalOr logicalXor', ['bool'], 'exact', 1, binary()),
  families('where', EVERY, 'exact', 3, (d) => {
    const { a, b } = binary()(d).inputs;
    const { shape } = (typeof a === 'object' ? a : b) as { shape: readonly number[] };
    return { inputs: { condition: d.tensor(d.within(shape), undefined, 'bool'), a, b } };
  }),
  families('clamp', NUMBERS, 'exact', 3, (d) => {
    const x = d.tensor(d.shape());
    const min = d.tensor(d.within(x.shape), (value) => (d.dtype === 'uint8' ? value % 9 : -Math.abs(value)));
    const max = d.tensor(d.within(x.shape), (value) => Math.abs(value) + 1);
    return { inputs: { x, min: d.cycle([min, 1, undefined, 0]), max: d.cycle([max, undefined, 2]) } };
  }),
  families('prelu', NUMBERS, 'own', 3, (d) => {
    const x = d.tensor(d.shape(d.rank(2)));
    const channels = x.shape[d.layout === 'NCHW' ? 1 : x.shape.length - 1];
    const weight = d.tensor(d.cycle([[channels], [channels], x.shape.with(0, 1), [1], []]));
    return { inputs: { x, weight }, options: { layout: d.layout } };
  }),
  families('cast', EVERY, 'exact', 8, (d) => {
    const dtype = d.purpose.forPyTorch ? d.cycle(EVERY) : d.pick(EVERY);
    return {
      inputs: { x: d.tensor(d.shape(), dtype === 'uint8' ? Math.abs : undefined) },
      options: { dtype },
    };
  }),
].flat();
