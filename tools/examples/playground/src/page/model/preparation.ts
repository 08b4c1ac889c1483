// The form that says how the photo becomes a model's input.
import type { OnnxInfo } from '@visionops/onnx';
import type { Size } from '../../../../src/demo/image.js';
import type { Preparation } from '../../../../src/model/inputs.js';
import { DEFAULT_SIZE, photoChannels, shapeFor, sizeNear } from '../../../../src/model/shapes.js';
import { find } from '../dom.js';

export const form = find<HTMLFormElement>('#preparation');
const SIDES = ['width', 'height'] as const;

function field(name: string): HTMLInputElement {
  return find<HTMLInputElement>(`[name=${name}]`, form);
}

/** Offers the sides that the model leaves free. */
function offerSizes({ inputs }: OnnxInfo): void {
  const shapes = (size: Size): string =>
    Object.values(inputs)
      .map((spec) => shapeFor(spec, size))
      .join(';');
  for (const side of SIDES) {
    const isFixed = shapes(DEFAULT_SIZE) === shapes({ ...DEFAULT_SIZE, [side]: 1 });
    Object.assign(field(side), { value: '', disabled: isFixed });
  }
  find('#size').hidden = !hasFreeSize();
}

/** Shows only the controls that make a difference to this model. */
export function offerPreparation(info: OnnxInfo): void {
  const images = Object.values(info.inputs)
    .map((spec) => ({ dtype: spec.dtype, channels: photoChannels(spec.dtype, shapeFor(spec, DEFAULT_SIZE)) }))
    .filter(({ channels }) => channels > 0);
  find('#no-photo').hidden = images.length > 0;
  for (const part of [find('h3', form), find('#fit')]) part.hidden = images.length === 0;
  find('#levels').hidden = !images.some(({ dtype }) => dtype.startsWith('float'));
  find('#order').hidden = !images.some(({ channels }) => channels > 1);
  offerSizes(info);
}

export function hasFreeSize(): boolean {
  return SIDES.some((side) => !field(side).disabled);
}

export function readPreparation(): Preparation {
  const chosen = (name: keyof Preparation): string =>
    find<HTMLInputElement>(`[name=${name}]:checked`, form).value;
  return { range: chosen('range'), order: chosen('order'), fit: chosen('fit') } as Preparation;
}

/** A side that is left empty follows the photo. */
export function readSize(photo: Size | undefined): Size {
  const automatic = photo ? sizeNear(photo) : DEFAULT_SIZE;
  const [width, height] = SIDES.map((side) => {
    const input = field(side);
    input.placeholder = input.disabled ? 'fixed' : String(automatic[side]);
    return (input.validity.valid && input.valueAsNumber) || automatic[side];
  });
  return { width, height };
}
