import type { ActivationParams } from '@visionops/core/convolution';
import { argumentsOf, isCompound } from '@visionops/core/recording';
import type { Formula } from '../../nodes.js';

/** If `part` is `op` of a number and something else, in either order, those two. */
function withNumber(op: string, part: Formula): [number, Formula] | undefined {
  if (!isCompound(part) || part[0] !== op) return undefined;
  const [a, b] = argumentsOf(part);
  if (typeof b === 'number') return [b, a];
  return typeof a === 'number' ? [a, b] : undefined;
}

function clampOf(part: Formula, sum: Formula): ActivationParams | undefined {
  const [high, belowHigh] = withNumber('min', part) ?? [Infinity, part];
  const [low, inner] = withNumber('max', belowHigh) ?? [-Infinity, belowHigh];
  if (inner !== sum || !(low <= high)) return undefined;
  return { kind: low === 0 && high === Infinity ? 'relu' : 'clamp', low, high };
}

function leakyOf([test, above, below]: readonly Formula[], sum: Formula): ActivationParams | undefined {
  const isSign = isCompound(test) && test[0] === 'lt' && test[1] === 0 && test[2] === sum;
  const [slope, scaled] = withNumber('mul', below) ?? [Number.NaN];
  const isLeaky = isSign && above === sum && scaled === sum && slope >= 0 && slope < Infinity;
  return isLeaky ? { kind: 'leakyRelu', slope } : undefined;
}

/** `part` as one of the activations that every convolution kernel has, if it is one of `sum`. */
export function classicActivation(part: Formula, sum: Formula): ActivationParams | undefined {
  if (!isCompound(part)) return undefined;
  if (part[0] === 'sigmoid') return part[1] === sum ? { kind: 'sigmoid' } : undefined;
  return part[0] === 'select' ? leakyOf(argumentsOf(part), sum) : clampOf(part, sum);
}
