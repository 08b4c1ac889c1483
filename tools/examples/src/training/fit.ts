// The training loop of both examples: least squares by Adam, with the gradients from vjp.
import { vjp } from '@visionops/autograd';
import type { Tensor } from '@visionops/core';

export type Floats = Tensor<'float32'>;
export type Weights = Readonly<Record<string, Floats>>;

/** One step's data: what the model makes of it, and what it should. */
export interface Batch {
  predict(weights: Weights): Floats;
  readonly target: ArrayLike<number>;
}

export interface Schedule {
  readonly steps: number;
  readonly onStep?: (step: number, loss: number) => void;
}

const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.99;
const EPSILON = 1e-12;
const WARM_UP_STEPS = 20;

/** Changes `weights` in place, and returns each step's mean squared error. */
export async function fit(
  weights: Weights,
  nextBatch: () => Batch,
  peakRateOf: (name: string) => number,
  { steps, onStep }: Schedule,
): Promise<number[]> {
  const names = Object.keys(weights);
  const optimisers = await Promise.all(names.map((name) => adam(weights[name])));
  const losses: number[] = [];
  for (let step = 1; step <= steps; step++) {
    const { predict, target } = nextBatch();
    using tape = vjp(predict, weights);
    using prediction = tape.value;

    const errors = await prediction.read();
    let squares = 0;
    for (let i = 0; i < errors.length; i++) {
      errors[i] -= target[i];
      squares += errors[i] * errors[i];
    }
    using dy = prediction.device.tensor(errors, prediction.shape);
    const gradients = tape.pull(dy);

    const pace = Math.min(step / WARM_UP_STEPS, 1) * Math.cos((Math.PI / 2) * ((step - 1) / steps)) ** 2;
    for (const [i, name] of names.entries()) {
      using gradient = gradients[name];
      optimisers[i](await gradient.read(), pace * peakRateOf(name), step);
    }
    losses.push(squares / errors.length);
    onStep?.(step, losses[step - 1]);
  }
  return losses;
}

/** Adam's update of one tensor, in plain JavaScript. It does not depend on the gradient's scale. */
async function adam(weight: Floats): Promise<(gradient: Float32Array, rate: number, step: number) => void> {
  const values = await weight.read();
  const means = new Float64Array(values.length);
  const squares = new Float64Array(values.length);
  return (gradient, rate, step) => {
    const unbiased = (rate * Math.sqrt(1 - SQUARE_DECAY ** step)) / (1 - MEAN_DECAY ** step);
    for (let i = 0; i < values.length; i++) {
      means[i] = MEAN_DECAY * means[i] + (1 - MEAN_DECAY) * gradient[i];
      squares[i] = SQUARE_DECAY * squares[i] + (1 - SQUARE_DECAY) * gradient[i] * gradient[i];
      values[i] -= (unbiased * means[i]) / (Math.sqrt(squares[i]) + EPSILON);
    }
    weight.write(values);
  };
}
