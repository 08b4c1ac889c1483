/** Rectangles at any angle. Pixel (0, 0) covers the square from 0 to 1, and y points down. */

export type Point = readonly [x: number, y: number];

export interface RotatedBox {
  readonly centre: Point;
  /** Along the text. */
  readonly length: number;
  readonly height: number;
  /** Of the direction of reading, in radians, clockwise from the x axis. */
  readonly angle: number;
}

/** `point` in axes that are turned by `angle`. */
export function inAxes([x, y]: Point, angle: number): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos + y * sin, y * cos - x * sin];
}

/** The point at shares `along` and `down` of a box, from the top left corner of its text. */
export function pointIn({ centre, length, height, angle }: RotatedBox, along: number, down: number): Point {
  const [x, y] = inAxes([(along - 0.5) * length, (down - 0.5) * height], -angle);
  return [centre[0] + x, centre[1] + y];
}

/** The same rectangle, read in the direction that is `quarters` right angles further clockwise. */
export function turned(box: RotatedBox, quarters: number): RotatedBox {
  const sides = quarters % 2 === 0 ? {} : { length: box.height, height: box.length };
  const angle = box.angle + (quarters * Math.PI) / 2;
  return { ...box, ...sides, angle: Math.atan2(Math.sin(angle), Math.cos(angle)) };
}

function halfHull(points: readonly Point[]): Point[] {
  const hull: Point[] = [];
  const turnsTowards = ([x, y]: Point): boolean => {
    const [[ax, ay], [bx, by]] = hull.slice(-2);
    return (bx - ax) * (y - ay) > (by - ay) * (x - ax);
  };
  for (const point of points) {
    while (hull.length >= 2 && !turnsTowards(point)) hull.pop();
    hull.push(point);
  }
  return hull.slice(0, -1);
}

/** Andrew's monotone chain. */
function convexHull(points: readonly Point[]): Point[] {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...halfHull(sorted), ...halfHull(sorted.toReversed())];
}

function boundsAt(points: readonly Point[], angle: number): RotatedBox {
  const aligned = points.map((point) => inAxes(point, angle));
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const places = aligned.map((point) => point[axis]);
    return [Math.min(...places), Math.max(...places)];
  });
  const centre = inAxes([(left + right) / 2, (top + bottom) / 2], -angle);
  return { centre, length: right - left, height: bottom - top, angle };
}

/** The rectangle of least area round two or more points, turned as near to level as it can be. */
export function smallestBox(points: readonly Point[]): RotatedBox {
  // One of its sides lies along an edge of the hull.
  const hull = convexHull(points);
  const boxes = hull.map(([x, y], i) => {
    const [nextX, nextY] = hull[(i + 1) % hull.length];
    return boundsAt(hull, Math.atan2(nextY - y, nextX - x));
  });
  const best = boxes.reduce((a, b) => (b.length * b.height < a.length * a.height ? b : a));
  return turned(best, -Math.round(best.angle / (Math.PI / 2)));
}

/** Row by row, as the page lies in which the longest line is level. */
export function inReadingOrder<Line extends { readonly box: RotatedBox }>(lines: readonly Line[]): Line[] {
  const [longest] = lines.toSorted((a, b) => b.box.length - a.box.length);
  const left = ({ box }: Line): number => inAxes(box.centre, longest.box.angle)[0];
  const top = ({ box }: Line): number => inAxes(box.centre, longest.box.angle)[1];
  const rows: Line[][] = [];
  for (const line of lines.toSorted((a, b) => top(a) - top(b))) {
    const row = rows.at(-1);
    if (row && top(line) - top(row[0]) < Math.min(line.box.height, row[0].box.height) / 2) row.push(line);
    else rows.push([line]);
  }
  return rows.flatMap((row) => row.sort((a, b) => left(a) - left(b)));
}
