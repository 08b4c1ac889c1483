/** A call as it travels to the thread that plans it. */
import { descriptionOf, type Encoded, encode } from '@visionops/addon/internal/encoding';
import type { CallSpecs } from '@visionops/core/plugin';

export interface Description extends Encoded {
  /** In the kernels' table. */
  readonly line: number;
  /** For each input, a name for this kernel's view of it. */
  readonly views: readonly string[];
  /** For each output. */
  readonly accumulates: readonly boolean[];
}

export function describeCall(id: string, line: number, params: unknown, specs: CallSpecs): Description {
  const { numbers, words } = encode(descriptionOf(id, params, specs));
  const views = Object.values(specs.inputs).map(
    ({ dtype, shape, strides, offset }) => `${line} ${dtype} ${shape} ${strides} ${offset}`,
  );
  const accumulates = Object.values(specs.outputs).map(({ accumulate }) => accumulate);
  // A message would carry all of the buffer that the numbers are a part of.
  return { line, numbers: numbers.slice(), words, views, accumulates };
}
