// A tile for each tensor that a model took or gave: a picture, the highest scores, or the first values.
import { CHANNELS } from '../../../../src/demo/image.js';
import { formatSpec, holdsLevels } from '../../../../src/model/shapes.js';
import type { Run } from '../../worker/model.js';
import type { Values } from '../../worker/values.js';
import { element, find } from '../dom.js';
import { formatCount, plainText } from '../format.js';
import { draw } from '../photo/picture.js';
import { drawingOf, type Shown } from './drawing.js';
import { inputPlanes, outputPlanes, type Planes } from './planes.js';
import { formatValue, summarise } from './summary.js';

const MOST_TILES = 48;
const MOST_LISTED_CHANNELS = 256;
/** Up to this size a map is enlarged in sharp blocks, which show its resolution. */
const COARSE_SIDE = 160;
const HIGHEST_COUNT = 5;

/** How to read the tensors. */
export interface Reading {
  readonly isBgr: boolean;
  /** The names of classes, for an output that has as many scores. */
  readonly labels: readonly string[];
}

function describeValues({ numbers }: Values): string {
  if (numbers.length === 0) return 'empty';
  const { least, most, mean, finite } = summarise(numbers);
  const range = `min ${formatValue(least)}, mean ${formatValue(mean)}, max ${formatValue(most)}`;
  const others = `${(numbers.length - finite).toLocaleString('en')} NaN or infinite`;
  return [...(finite > 0 ? [range] : []), ...(finite < numbers.length ? [others] : [])].join('; ');
}

/** The ways to draw a tensor, the likeliest first. A model that takes a grey photo mostly gives one too. */
function waysToDraw({ dtype }: Values, { channels }: Planes, isPhotoGrey: boolean): HTMLOptionElement[] {
  if (channels === 1) {
    const [grey, heat] = [new Option('As grey', 'colour'), new Option('As a heat map', 'max')];
    const levels = isPhotoGrey ? [grey, heat] : [heat, grey];
    if (dtype.startsWith('float')) return levels;
    const classes = new Option('As classes', 'classes');
    return holdsLevels(dtype) ? [...levels, classes] : [classes, ...levels];
  }
  const listed = Array.from({ length: Math.min(channels, MOST_LISTED_CHANNELS) }, (_, channel) => channel);
  return [
    ...(channels === CHANNELS ? [new Option('As colours', 'colour')] : []),
    new Option('Largest of all channels', 'max'),
    new Option('Which channel is largest', 'argmax'),
    ...listed.map((channel) => new Option(`Channel ${channel}`, String(channel))),
  ];
}

/** Keeps the picture that `body` has, if it has as many channels: a camera's next frame must not close its menu. */
function showPicture(
  body: HTMLElement,
  values: Values,
  planes: Planes,
  { isBgr, isPhotoGrey }: Record<'isBgr' | 'isPhotoGrey', boolean>,
): void {
  const { numbers } = values;
  if (body.dataset.channels !== String(planes.channels) || !body.querySelector('canvas')) {
    body.dataset.channels = String(planes.channels);
    const figure = element('figure', '', element('canvas', ''), element('figcaption', ''));
    const menu = element('select', '', ...waysToDraw(values, planes, isPhotoGrey));
    body.replaceChildren(figure, Object.assign(menu, { ariaLabel: 'What to draw' }));
  }
  const chooser = find<HTMLSelectElement>('select', body);
  const redraw = (): void => {
    const shown = /^\d/.test(chooser.value) ? Number(chooser.value) : (chooser.value as Shown);
    const { image, legend } = drawingOf(numbers, planes, shown, isBgr);
    const images = numbers.length / (planes.channels * planes.height * planes.width);
    const canvas = find<HTMLCanvasElement>('canvas', body);
    draw(canvas, image);
    canvas.classList.toggle('coarse', Math.max(image.width, image.height) <= COARSE_SIDE);
    find('figcaption', body).textContent = images > 1 ? `first of ${images}; ${legend}` : legend;
  };
  chooser.onchange = redraw;
  redraw();
}

function highestIndices(numbers: ArrayLike<number>): number[] {
  const highest: number[] = [];
  for (let index = 0; index < numbers.length; index++) {
    if (Number.isNaN(numbers[index]) || numbers[index] <= numbers[highest[HIGHEST_COUNT - 1]]) continue;
    highest.push(index);
    highest.sort((a, b) => numbers[b] - numbers[a]).splice(HIGHEST_COUNT);
  }
  return highest;
}

function scoreList({ numbers }: Values, labels: readonly string[]): HTMLElement {
  const indices = highestIndices(numbers);
  const items = indices.map((index) => {
    const name = labels.length === numbers.length ? plainText(labels[index]) : `index ${index}`;
    const item = element(
      'li',
      'bar',
      element('bdi', '', name),
      element('span', 'figure', formatValue(numbers[index])),
    );
    item.style.setProperty(
      '--share',
      String(Math.max(0, numbers[index]) / Math.abs(numbers[indices[0]]) || 0),
    );
    return item;
  });
  const fits = [0, numbers.length].includes(labels.length);
  const misfit = fits ? '' : `Not named: the list of classes has ${formatCount(labels.length, 'line')}.`;
  return element('div', '', element('ol', 'scores', ...items), element('p', 'notice', misfit));
}

function firstValues({ first, numbers }: Values): HTMLElement {
  return element(
    'p',
    'values',
    [...first.map(formatValue), ...(numbers.length > first.length ? ['…'] : [])].join(', '),
  );
}

function newTile(): HTMLElement {
  const heading = element('h3', '', element('span', 'tag'), element('bdi', ''));
  return element(
    'section',
    'tile',
    heading,
    element('p', 'spec'),
    element('div', 'body'),
    element('p', 'summary'),
  );
}

export function showTiles(container: Element, { inputs, outputs }: Run, { isBgr, labels }: Reading): void {
  const photos = inputs.map(({ source, shape }) => (source === 'the photo' ? inputPlanes(shape) : undefined));
  const photo = photos.find(Boolean);
  const all = [
    ...inputs.map((values, i) => ({ values, tag: `in: ${values.source}`, planes: photos[i] })),
    ...outputs.map((values) => ({
      values,
      tag: 'out',
      planes: outputPlanes(values.shape, photo),
    })),
  ];
  for (const [i, { values, tag, planes }] of all.slice(0, MOST_TILES).entries()) {
    const tile = container.children[i] ?? container.appendChild(newTile());
    find('.tag', tile).textContent = tag;
    find('h3 bdi', tile).textContent = plainText(values.name);
    find('.spec', tile).textContent = formatSpec(values);
    find('.summary', tile).textContent = describeValues(values);
    const body = find('.body', tile);
    const isRow = values.numbers.length > 1 && values.shape.includes(values.numbers.length);
    const isScores = tag === 'out' && isRow && values.dtype.startsWith('float');
    if (planes) showPicture(body, values, planes, { isBgr, isPhotoGrey: photo?.channels === 1 });
    else body.replaceChildren(isScores ? scoreList(values, labels) : firstValues(values));
  }
  if (all.length > MOST_TILES) {
    container.children[MOST_TILES]?.remove();
    container.append(element('p', '', `And ${formatCount(all.length - MOST_TILES, 'more tensor')}.`));
  }
}
