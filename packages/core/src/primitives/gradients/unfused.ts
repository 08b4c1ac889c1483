import type { AnyOperator, Unfused } from '../../operator/definition.js';
import type { View } from '../graph.js';
import { invoke } from '../invoke.js';
import { map } from '../map.js';
import { reshape } from '../reshape.js';

/** Builds a call with a fused epilogue as the plain call and a map, each of which has a gradient. */
export function unfused(
  operator: AnyOperator,
): (inputs: Readonly<Record<string, View>>, settings: unknown) => Record<string, View> {
  return (inputs, fusedSettings) => {
    const parts = operator.gradient?.unfuse?.(fusedSettings);
    const { settings, expression, channelAxis } = parts as Unfused;
    const { slope, ...plain } = inputs;
    const { y } = invoke({ operator, settings }, plain);
    const perChannel = slope ? reshape(slope, [1, 1, 1, 1].with(channelAxis, slope.shape[0] ?? 1)) : y;
    return { y: map(expression(y, perChannel)) };
  };
}
