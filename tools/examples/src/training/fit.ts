// The training loop of every example: Adam, with a warm-up and then a cosine decay.
import { vjp } from '@visionops/autograd';
import type { Device, FloatDType, Tensor } from '@visionops/core';
import { adamW } from '@visionops/train';

export type Floats = Tensor<'float32'>;
export type Weights<D extends FloatDType = 'float32'> = Readonly<Record<string, Tensor<D>>>;

export interface Schedule {
  readonly device: Device;
  readonly steps: number;
  readonly onStep?: (step: number, loss: number) => void;
}

const WARM_UP_STEPS = 20;

/** Changes `weights` in place, and returns each step's loss. `lossOf` draws a batch at each call. */
export async function fit<D extends FloatDType>(
  weights: Weights<D>,
  lossOf: (weights: Weights<D>) => Tensor<FloatDType>,
  peakRate: number,
  { device, steps, onStep }: Schedule,
): Promise<number[]> {
  // A mean over many pixels has tiny gradients, which the usual eps would swamp.
  using optimizer = adamW(weights, { betas: [0.9, 0.99], eps: 1e-12, weightDecay: 0 });
  const losses: number[] = [];
  for (let step = 1; step <= steps; step++) {
    const pace = Math.min(step / WARM_UP_STEPS, 1) * Math.cos((Math.PI / 2) * ((step - 1) / steps)) ** 2;
    using loss = device.scope(() => {
      const { value, pull } = vjp(lossOf, weights);
      optimizer.step(pull(1), { lr: pace * peakRate });
      return value;
    });
    losses.push(...(await loss.read()));
    onStep?.(step, losses[step - 1]);
  }
  return losses;
}
