/** Inputs whose values decide how much work a layer does. */
import type { Shape } from '@visionops/core/operator';
import { type HostTensor, hostTensor } from '../host-tensor.js';
import type { Random } from '../layers/inputs.js';

type Maker = (random: Random) => HostTensor;

/** No box reaches this far. */
export const IMAGE_EXTENT = 2048;
const CANDIDATES_PER_OBJECT = 20;
const LARGEST_FLOW = 8;

export function positive(shape: Shape): Maker {
  return (random) => random.uniform(shape, 0.05, 1);
}

export function classesOf(count: number, classes: number): Maker {
  return (random) => random.uniform([count], 0, classes, 'int64');
}

/** Each pixel's own place, moved a few pixels by a smooth flow. The corners' centres are -1 and 1. */
export function flowGrid(height: number, width: number): Maker {
  return () => {
    const values = new Float32Array(height * width * 2);
    for (let row = 0, i = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        values[i++] = (2 * (column + LARGEST_FLOW * Math.sin(row / 37 + column / 53))) / (width - 1) - 1;
        values[i++] = (2 * (row + LARGEST_FLOW * Math.cos(row / 41 - column / 29))) / (height - 1) - 1;
      }
    }
    return hostTensor(values, [1, height, width, 2]);
  };
}

/** A detector's candidates, which crowd round its objects. Corners are whole, so a peer's offsets round nothing. */
export function clusteredBoxes(count: number): Maker {
  return (random) => {
    const objects = Array.from({ length: Math.ceil(count / CANDIDATES_PER_OBJECT) }, () => ({
      centre: [300 + 1000 * random.next(), 300 + 600 * random.next()],
      radius: random.logUniform(16, 200),
    }));
    const values = Array.from({ length: count }, () => {
      const { centre, radius } = objects[Math.floor(random.next() * objects.length)];
      const corner = (side: number): number[] =>
        centre.map((middle) => Math.round(middle + side * radius * (0.6 + 0.8 * random.next())));
      return [...corner(-1), ...corner(1)];
    });
    return hostTensor(new Float32Array(values.flat()), [count, 4]);
  };
}
