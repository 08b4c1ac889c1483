import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { readOcrFiles } from '../src/ocr/files.js';
import { runSource, runTranspiled } from './commands.js';
import { scratchFolder } from './support.js';
import { LINES, page } from './text-pictures.js';

const folder = scratchFolder();
const run = (name: string, ...args: string[]) => runTranspiled(name, folder, args);

beforeAll(async () => {
  const { direction } = await readOcrFiles();
  const write = (name: string, content: string | Uint8Array) => writeFileSync(join(folder, name), content);
  write('direction.onnx', direction);
  write('cut.onnx', direction.subarray(0, direction.length / 2));
  write(
    'lacking.onnx',
    Buffer.from(Buffer.from(direction).toString('latin1').replaceAll('"\x04Relu', '"\x04Relv'), 'latin1'),
  );
  write('notes.jpg', 'not an image');
  const upright = await page(LINES.slice(3, 4)).png().toBuffer();
  await sharp(upright).rotate(270).withMetadata({ orientation: 6 }).toFile(join(folder, 'turned.jpg'));
});

test('model says what a model takes, runs it on the photo, and profiles it', () => {
  const { status, stdout, stderr } = run('model', 'direction.onnx', 'turned.jpg', '--size', '48x192');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toContain('Takes\n  x  float32 [?, 3, ?, ?]\n');
  expect(stdout).toContain('x  float32 [1, 3, 48, 192]  the photo\n');
  expect(stdout).toMatch(/The slowest 15 of \d+ steps\n[^$]*conv2d.* node '.+' \(Conv\)/);
});

test('model lists what is unsupported, and fails', () => {
  const { status, stdout } = runSource('model', folder, ['lacking.onnx']);
  expect(stdout).toMatch(/Not supported. It needs\n {2}the operator Relv: .* and \d+ more\n$/);
  expect(status).toBe(1);
});

test('ocr prints only the text, and draws the upright photo beside it', async () => {
  const { status, stdout } = run('ocr', 'turned.jpg', '--out', 'new/boxes.png');
  expect({ status, text: stdout.replace(' ', '') }).toEqual({ status: 0, text: 'Climbinguphill\n' });
  expect(await sharp(join(folder, 'new/boxes.png')).metadata()).toMatchObject({ width: 1280, height: 480 });
});

test.each([
  ['model', [], 'expected a model'],
  ['model', ['absent.onnx'], 'cannot read'],
  ['model', ['cut.onnx'], 'truncated or damaged'],
  ['model', ['direction.onnx', 'notes.jpg'], 'as an image'],
  ['ocr', [], 'expected one photo'],
  ['ocr', ['notes.jpg'], 'as an image'],
  ['ocr', ['turned.jpg', '--out', 'turned.jpg'], 'is the photo itself'],
])('%s %j fails with one line', (name, args, cause) => {
  const { status, stdout, stderr } = run(name, ...args);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(new RegExp(`^${name}: .*${cause}.*\n$`));
});
