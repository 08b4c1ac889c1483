/// <reference lib="esnext.disposable" preserve="true" />
import type { FloatDType, GradientRequest, Tensor } from '@visionops/core';
import type { Only } from '@visionops/core/operator';

/** Float tensors under the names that `Inputs` has. An interface will do as well as a record. */
export type Tensors<Inputs> = { readonly [Name in keyof Inputs]: Tensor<FloatDType> };

type Want<Inputs extends Tensors<Inputs>> = {
  readonly [Name in keyof Inputs]?: GradientRequest<Inputs[Name]['dtype']> | undefined;
};

type Gradients<Inputs, W> = {
  -readonly [Name in keyof W]: Inputs[Name & keyof Inputs] | (undefined extends W[Name] ? undefined : never);
};

/** Takes `dy`, a gradient shaped like the value, back to the inputs. It runs once, and frees the tape. */
export interface Pull<Inputs extends Tensors<Inputs>, D extends FloatDType> {
  /** A new tensor with the gradient of each input. */
  (dy: Tensor<D>, want?: undefined): { -readonly [Name in keyof Inputs]: Inputs[Name] };
  /** The gradients that `want` asks for, as in the backward functions. The others are not computed. */
  <const W extends Want<Inputs>>(dy: Tensor<D>, want: Only<W, keyof Inputs & string>): Gradients<Inputs, W>;
}

/** A function's value, and the tape that leads back from it. Its members may be destructured. */
export interface Vjp<Inputs extends Tensors<Inputs>, D extends FloatDType> extends Disposable {
  /** What the function returned. It is yours to dispose, whatever becomes of the tape. */
  readonly value: Tensor<D>;
  /** Computes the gradients. */
  readonly pull: Pull<Inputs, D>;
  /** Frees the tape without computing them. Idempotent, and not needed after `pull`. */
  readonly dispose: () => void;
}
