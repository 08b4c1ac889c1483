// What a model's file says of itself.
import type { OnnxInfo } from '@visionops/onnx';
import { formatSpec } from '../../../../src/model/shapes.js';
import { element, find } from '../dom.js';
import { formatCount, formatFigure, plainText } from '../format.js';

/** A file may declare any number of inputs and outputs. */
const MOST_LISTED = 48;

function specItems(specs: OnnxInfo['inputs']): HTMLElement[] {
  const entries = Object.entries(specs);
  const items = entries
    .slice(0, MOST_LISTED)
    .map(([name, spec]) =>
      element('li', '', element('bdi', '', plainText(name)), element('span', 'spec', formatSpec(spec))),
    );
  const more = entries.length - items.length;
  return more > 0 ? [...items, element('li', '', `and ${more} more`)] : items;
}

export function showFacts(file: File, weights: Iterable<File>, info: OnnxInfo): void {
  const bytes = [...new Set(weights)].reduce((sum, { size }) => sum + size, file.size);
  const size = bytes < 1e6 ? `${formatFigure(bytes / 1e3)} KB` : `${formatFigure(bytes / 1e6)} MB`;
  const counts = Object.entries(info.operators).sort(([, a], [, b]) => b - a);
  const nodes = counts.reduce((sum, [, count]) => sum + count, 0);
  find('#model h2').textContent = plainText(file.name);
  find('#model .note').textContent = `${size}, opset ${info.opset}`;
  find('#takes').replaceChildren(...specItems(info.inputs));
  find('#gives').replaceChildren(...specItems(info.outputs));
  find('#uses summary').textContent =
    `${formatCount(nodes, 'node')} of ${formatCount(counts.length, 'operator')}`;
  find('#uses p').textContent = plainText(
    counts.map(([operator, count]) => `${count} ${operator}`).join(', '),
  );
}

/** Lists `lines` in the card with the id `id`, which is hidden if there are none. */
export function showList(id: string, lines: readonly string[]): void {
  const items = document.createDocumentFragment();
  for (const line of lines) items.append(element('li', '', plainText(line)));
  find(`#${id} ul`).replaceChildren(items);
  find(`#${id}`).hidden = lines.length === 0;
}
