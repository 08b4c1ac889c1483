/** A drawn case as plain data, and how it runs on a device. */
import { vjp } from '@visionops/autograd';
import * as conv2d from '@visionops/conv2d';
import * as conv2dTranspose from '@visionops/conv2d-transpose';
import { type Device, type DType, type FloatDType, inferShape, type Tensor } from '@visionops/core';
import type { TensorSpec } from '@visionops/core/operator';
import * as deformable from '@visionops/deformable-conv';
import * as elementwise from '@visionops/elementwise';
import * as matmul from '@visionops/matmul';
import * as nms from '@visionops/nms';
import * as normalization from '@visionops/normalization';
import * as pooling from '@visionops/pooling';
import * as rearrange from '@visionops/rearrange';
import * as reduce from '@visionops/reduce';
import * as resample from '@visionops/resample';
import { amongSentinels, poisonPool } from '../execute.js';
import { generate, type HostTensor, type HostTensors, mapValues } from '../host.js';
import type { Options } from '../operators.js';
import { Draw, isFloat, type Purpose } from './draw.js';
import type { Family, Sketch } from './family.js';

type Named<T> = Readonly<Record<string, T>>;

/** Every function of the eight packages, and its definition. */
export const LAYERS: Named<unknown> = {
  ...elementwise,
  ...matmul,
  ...nms,
  ...normalization,
  ...pooling,
  ...rearrange,
  ...reduce,
  ...resample,
};

const EXPORTS: Named<unknown> = { ...LAYERS, ...conv2d, ...conv2dTranspose, ...deformable };

/** How gradients are asked for: of `vjp`, as new tensors or added to ones, or of the backward function. */
export type GradientsBy = 'vjp' | 'adding' | 'backward';

export interface LayerCall extends Pick<Sketch, 'expected' | 'forwardOnly'> {
  readonly name: string;
  readonly tensors: HostTensors;
  readonly numbers: Named<number>;
  readonly options: Options;
  readonly gradientsBy?: GradientsBy;
}

export function drawCall(
  family: Family,
  seed: number,
  turn: number,
  dtype: DType,
  purpose: Purpose,
): LayerCall {
  const { inputs, options = {}, ...rest } = family.draw(new Draw(seed, turn, dtype, purpose));
  const ofType = <T>(type: string): Named<T> =>
    Object.fromEntries(Object.entries(inputs).filter(([, value]) => typeof value === type)) as Named<T>;
  return {
    name: family.name,
    tensors: ofType('object'),
    numbers: ofType('number'),
    options,
    ...rest,
  };
}

export function describeCall({ name, tensors, numbers, options, gradientsBy }: LayerCall): string {
  const inputs = mapValues(tensors, ({ dtype, shape }) => `${dtype} [${shape}]`);
  return `${name} ${JSON.stringify({ ...inputs, ...numbers, ...options, gradientsBy })}`;
}

export function hasBackward(name: string): boolean {
  return `${name}Backward` in EXPORTS;
}

/** The definition says which arguments stand before the options. */
function argumentsOf(
  { name, numbers, options }: LayerCall,
  tensors: Named<unknown>,
): { leading: Named<unknown>; rest: Options } {
  const { slope, ...given }: Record<string, unknown> = { ...numbers, ...tensors };
  const leading: Record<string, unknown> = {};
  for (const [key, role] of Object.entries((EXPORTS[`${name}Op`] as { inputs: Named<string> }).inputs)) {
    if (role === 'list') leading[key] = Object.values(tensors);
    else if (role === 'required' || role === 'operand') leading[key] = given[key];
  }
  const others = Object.entries(given).filter(([key]) => !(key.split('.')[0] in leading));
  return {
    leading,
    rest: { ...options, ...Object.fromEntries(others), ...(slope ? { activation: { prelu: slope } } : {}) },
  };
}

function callNamed(name: string, ...args: unknown[]): unknown {
  return (EXPORTS[name] as (...args: unknown[]) => unknown)(...args);
}

/** A list's tensors are `parts.0`, `parts.1`... and a lone one is `y`. */
function byName<T extends object>(result: unknown): Record<string, T> {
  const list = Array.isArray(result) ? result : (result as { parts?: T[] }).parts;
  if (list) return Object.fromEntries(list.map((part, i) => [`parts.${i}`, part]));
  return 'dtype' in (result as T) ? { y: result as T } : (result as Record<string, T>);
}

function forward(call: LayerCall, tensors: Named<Tensor>): Record<string, Tensor> {
  const { leading, rest } = argumentsOf(call, tensors);
  return byName(callNamed(call.name, ...Object.values(leading), rest));
}

/** What `inferShape` makes of a call whose tensors are like `specs`. */
export function inferResults(
  call: LayerCall,
  specs: Named<object> = call.tensors,
): Record<string, TensorSpec> {
  const { leading, rest } = argumentsOf(call, specs);
  const definition = EXPORTS[`${call.name}Op`] as { inputs: object };
  const isInput = ([key, value]: [string, unknown]): boolean =>
    key in definition.inputs && typeof value === 'object';
  const optional = Object.fromEntries(Object.entries({ ...rest, slope: specs.slope }).filter(isInput));
  return byName(inferShape(definition as never, { ...leading, ...optional } as never, rest as never));
}

/** The gradient of a call's first result. It varies, and every float dtype holds it. */
export function gradientFor(spec: TensorSpec): HostTensor {
  return generate(spec, (i) => (((i * 7) % 11) - 4) / 4);
}

/** The results, and as `dx` the gradient that the first gives to each float input `x`. */
export function runCall(device: Device, call: LayerCall): Promise<HostTensors> {
  const specs = inferResults(call);
  const [[first, spec]] = Object.entries(specs);
  return amongSentinels(device, call.name, call.tensors, (tensors, place) => {
    const likelySizes = [...Object.values(specs), ...Object.values(call.tensors)];
    poisonPool(place, likelySizes);
    const results = forward(call, tensors);
    const floats = Object.fromEntries(Object.entries(tensors).filter(([, { dtype }]) => isFloat(dtype)));
    if (!call.gradientsBy || !isFloat(spec.dtype) || Object.keys(floats).length === 0) return results;

    const dy = place(gradientFor(spec)) as Tensor<FloatDType>;
    const want = mapValues(floats, (input) =>
      call.gradientsBy === 'adding' ? { add: place(gradientFor(input)) } : 'new',
    );
    poisonPool(place, likelySizes);
    let gradients: unknown;
    if (call.gradientsBy === 'backward') {
      const { leading, rest } = argumentsOf(call, tensors);
      gradients = callNamed(`${call.name}Backward`, { ...leading, dy, y: results.y }, want, rest);
    } else {
      const value = (varied: Named<Tensor>) =>
        forward(call, { ...tensors, ...varied })[first] as Tensor<FloatDType>;
      gradients = vjp(value, floats as Named<Tensor<FloatDType>>).pull(dy, want as never);
    }
    for (const [key, gradient] of Object.entries(gradients as Named<Tensor>)) results[`d${key}`] = gradient;
    return results;
  });
}
