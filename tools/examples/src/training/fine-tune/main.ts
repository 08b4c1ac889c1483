// Fine-tunes an ONNX model on one photograph, saves its weights, and loads them into the original to test it on others.
import { readFile } from 'node:fs/promises';
import { loadSafetensors, saveSafetensors } from '@visionops/io';
import { loadStateDict } from '@visionops/train';
import { randomLcg } from 'd3-random';
import { formatSize, type Image } from '../../demo/image.js';
import type { Panel } from '../../demo/picture.js';
import { readOcrFiles } from '../../ocr/files.js';
import { runCommand } from '../command.js';
import { ASTRONAUT, CAT, COFFEE, CREDITS, loadPhoto } from '../images.js';
import { BLUR, classesOf, classify, loadClassifier, TILE, train as trainClassifier } from './classifier.js';

const STEPS = 300;

await runCommand('fine-tune', STEPS, async ({ device, seed, train, write }) => {
  const { direction: file } = await readOcrFiles();
  const [seen, ...unseen] = await Promise.all([COFFEE, CAT, ASTRONAUT].map(loadPhoto));
  using tuned = await loadClassifier(device, file);
  const loss = await train('Cross-entropy', (schedule) =>
    trainClassifier(tuned, seen, randomLcg(seed), schedule),
  );
  const path = await write('.safetensors', await saveSafetensors(tuned.weights));

  using model = await loadClassifier(device, file);
  const score = async (title: string, photo: Image): Promise<Panel> => {
    const tiles = await Promise.all(
      (await classesOf(photo)).map(async (image, truth) => {
        const answers = await classify(device, model, image);
        const outlines = answers
          .filter(({ label }) => label !== truth)
          .map(({ box }) => ({ box, colour: '#ff5c5c' }));
        return { image, outlines, tag: ['sharp', 'blurred'][truth], count: answers.length };
      }),
    );
    const count = 2 * tiles[0].count;
    const note = `${count - tiles.flatMap(({ outlines }) => outlines).length} of ${count} tiles right`;
    return { title, note, caption: 'The tiles in red get the wrong answer.', rows: [tiles] };
  };
  const before = await Promise.all(unseen.map((photo) => score('as imported', photo)));
  loadStateDict(model.weights, loadSafetensors(device, await readFile(path)));
  const after = await Promise.all(unseen.map((photo) => score('fine-tuned', photo)));
  for (const [i, { file, role }] of [CAT, ASTRONAUT].entries())
    console.log(`${file}, ${role}: ${before[i].note} as imported, ${after[i].note} fine-tuned`);

  const caption = `Random ${TILE}×${TILE} tiles, half of them blurred by ${BLUR} pixels.`;
  const trainedOn = { title: 'trained on', note: formatSize(seen), caption, rows: [[{ image: seen }]] };
  return { panels: [trainedOn, before[0], before[1], loss, after[0], after[1]], credit: CREDITS };
});
