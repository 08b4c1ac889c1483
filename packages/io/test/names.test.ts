import { createDevice } from '@visionops/core';
import { loadSafetensors, saveSafetensors, tensorNamed } from '@visionops/io';
import { expect, test } from 'vitest';

const LONG = 'model.diffusion_model.output_blocks.11.1.transformer_blocks.0.attn2.to_out.0';
const NAMES = ['conv1.bias', 'conv1.weight', 'module.head.bias', `${LONG}.bias`, `${LONG}.weight`];
const device = await createDevice();
const weights = Object.fromEntries(NAMES.map((name) => [name, device.zeros([1])]));
const refusal = (text: string) =>
  expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(text) });

test('a name that is there gives its tensor', () => {
  for (const name of NAMES) expect(tensorNamed(weights, name)).toBe(weights[name]);
});

test.each([
  ['conv1.bais', 'conv1.bias'],
  ['conv1_weight', 'conv1.weight'],
  ['head.bias', 'module.head.bias'],
  [`${LONG}.wieght`, `${LONG}.weight`],
])('%s is refused, and %s suggested', async (name, nearest) => {
  const hint = `no tensor '${name}'; did you mean '${nearest}'?`;
  expect(() => tensorNamed(weights, name)).toThrow(refusal(`tensorNamed: there is ${hint}`));
  const bytes = await saveSafetensors(weights);
  expect(() => loadSafetensors(device, bytes, { only: [name] })).toThrow(refusal(hint));
});

test.each(['xyz', '__proto__', 'toString'])('%s is like no name', (name) => {
  expect(() => tensorNamed(weights, name)).toThrow(refusal('none of the 5 names is like it'));
});

test.each([
  [new Map(), 'bias', 'tensors must be an object of tensors by name, got Map'],
  [weights, 3, 'name must be a string, got 3'],
  [{ bias: undefined }, 'bias', "'bias' must be a visionops tensor, got undefined"],
])('wrong arguments are refused: %#', (tensors, name, message) => {
  expect(() => tensorNamed(tensors as never, name as never)).toThrow(refusal(message));
});
