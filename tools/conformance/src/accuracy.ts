/** The stated accuracy in full, with its allowance for sums that nearly cancel. */
import { expectClose, expectEach, scaleOf, TOLERANCES } from './compare.js';
import { type Call, onReference } from './execute.js';
import { type HostTensors, host, mapValues, valuesOf } from './host.js';

/** The share of a tolerance that applies to the largest sum of the terms' magnitudes. */
const CANCELLATION_SHARE = 0.1;

/** Whether each result is a plain sum of products, so that the call on magnitudes sums the terms' magnitudes. */
function isPlainSum({ name, options, inputs }: Call): boolean {
  return name.startsWith('conv2d') && !options.activation && inputs.x.dtype.startsWith('float');
}

function onMagnitudes(call: Call): Promise<HostTensors> {
  const inputs = mapValues(call.inputs, (input) =>
    host(input.shape, 'float64', valuesOf(input).map(Math.abs)),
  );
  const want = call.want && { want: mapValues(call.want, () => 'new' as const) };
  return onReference({ ...call, inputs, ...want });
}

/** Compares a call's results with the reference's. */
export async function expectAccurate(call: Call, actual: HostTensors): Promise<void> {
  const expected = await onReference(call);
  for (const key in expected) {
    try {
      expectClose(call.name, key, actual[key], expected[key]);
    } catch (error) {
      if (!isPlainSum(call)) throw error;
      const terms = scaleOf(valuesOf((await onMagnitudes(call))[key]));
      const scale = Math.max(scaleOf(valuesOf(expected[key])), CANCELLATION_SHARE * terms);
      const limit = TOLERANCES[expected[key].dtype] * scale;
      const isRight = (got: number, wanted: number): boolean =>
        Object.is(got, wanted) || Math.abs(got - wanted) <= limit;
      expectEach(`${call.name}'s ${key}`, actual[key], expected[key], isRight);
    }
  }
}
