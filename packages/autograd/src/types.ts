/// <reference lib="esnext.disposable" preserve="true" />
import type { FloatDType, GradientRequest, Tensor } from '@visionops/core';
import type { Only } from '@visionops/core/operator';

/** Float tensors under the names that `Inputs` has, or objects and arrays of them. An interface will do. */
export type Tensors<Inputs> = {
  readonly [Name in keyof Inputs]: Tensor<FloatDType> | (object & Tensors<Inputs[Name]>);
};

/** The same, of any dtype. A function is no result. */
export type Results<Value> = {
  readonly [Name in keyof Value]: Value[Name] extends CallableFunction
    ? never
    : Tensor | (object & Results<Value[Name]>);
};

/** A gradient for a result, or for some of several. Testing for `Tensor` itself would be deferred on a generic dtype. */
type Dy<Value> =
  Value extends Pick<Tensor, 'device'>
    ? Value | number
    : { readonly [Name in keyof Value]?: Dy<Value[Name]> | undefined };

type Want<Inputs> = {
  readonly [Name in keyof Inputs]?:
    | GradientRequest<Extract<Inputs[Name], Tensor>['dtype']>
    | (Inputs[Name] extends Tensor ? never : Want<Inputs[Name]>)
    | undefined;
};

/** An array's type has no key for any one place. */
type Member<Inputs, Name> = Inputs[(Name extends `${number}` ? Name | number : Name) & keyof Inputs];

type Gradient<Input, W> = W extends GradientRequest ? Input : Gradients<Input, W>;

type Gradients<Inputs, W> = {
  -readonly [Name in keyof W]:
    | Gradient<Member<Inputs, Name>, NonNullable<W[Name]>>
    | (undefined extends W[Name] ? undefined : never);
};

/**
 * Takes `dy`, a gradient shaped like the value, back to the inputs. For a result of one element, such as a loss, a
 * number will do. It runs once, and frees the tape.
 */
export interface Pull<Inputs extends Tensors<Inputs>, D extends FloatDType, Value = Tensor<D>> {
  /** A new tensor with the gradient of each input. */
  (dy: Dy<Value>, want?: undefined): { -readonly [Name in keyof Inputs]: Inputs[Name] };
  /** The gradients that `want` asks for, as in the backward functions. The others are not computed. */
  <const W extends Want<Inputs>>(dy: Dy<Value>, want: Only<W, keyof Inputs & string>): Gradients<Inputs, W>;
}

/** A function's value, and the tape that leads back from it. Its members may be destructured. */
export interface Vjp<Inputs extends Tensors<Inputs>, D extends FloatDType, Value = Tensor<D>>
  extends Disposable {
  /** What the function returned. It is yours to dispose, whatever becomes of the tape. */
  readonly value: Value;
  /** Computes the gradients. */
  readonly pull: Pull<Inputs, D, Value>;
  /** Frees the tape without computing them. Idempotent, and not needed after `pull`. */
  readonly dispose: () => void;
}
