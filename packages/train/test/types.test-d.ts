import { vjp } from '@visionops/autograd';
import type { FloatDType, Tensor } from '@visionops/core';
import { type OnnxModel, parametersOf } from '@visionops/onnx';
import { adamW, crossEntropy, loadStateDict, mseLoss, sgd, stateDict } from '@visionops/train';
import { expectTypeOf, test } from 'vitest';

interface Layer {
  readonly weight: Tensor<'float32'>;
}

declare const parameters: { layers: Layer[] };
declare const x: Tensor<'float32'>;
declare const labels: Tensor<'int64'>;
declare const model: OnnxModel;

test('a step and a checkpoint need no casts', () => {
  const optimizer = adamW(parameters);
  const { value, pull } = vjp(({ layers }) => mseLoss(layers[0].weight, x), parameters);
  optimizer.step(pull(1));
  expectTypeOf(value).toEqualTypeOf<Tensor<'float32'>>();
  expectTypeOf(optimizer.state.expAvg.layers[0].weight).toEqualTypeOf<Tensor<FloatDType>>();
  loadStateDict({ parameters, state: optimizer.state }, stateDict({ state: sgd(parameters).state }));

  const weights = parametersOf(model);
  sgd(weights).step(vjp((tuned) => crossEntropy(model.apply({ x }, tuned).scores, labels), weights).pull(1));
});

test('mistakes do not compile', () => {
  // @ts-expect-error integers are not trained
  sgd({ labels });
  // @ts-expect-error gradients of another form
  sgd(parameters).step({ weight: x });
  // @ts-expect-error a target of another dtype
  mseLoss(x, labels);
});
