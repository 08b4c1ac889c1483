import { wrap } from 'comlink';
import { formatScaling, type Photo } from '../../../src/demo/image.js';
import type { Engine } from '../worker/main.js';
import type { SceneName } from '../worker/scenes.js';
import { showBackend } from './backend.js';
import { offerBenchmark } from './benchmark.js';
import { showView } from './cards.js';
import { followPointer, onFile, readSettings, showSettings } from './controls.js';
import { find } from './dom.js';
import { Jobs } from './jobs.js';
import { decodePhoto, draw } from './pixels.js';

const DEFAULT_PHOTO = new URL('../../../photos/chelsea.png', import.meta.url);
const DEFAULT_CREDIT = 'Photo: Stefan van der Walt (CC0)';

const message = find('#message');
const cards = [...document.querySelectorAll('.scene')];

const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
worker.addEventListener('error', () => {
  message.textContent = "The operators could not be loaded. The browser's console has the reason.";
});
const engine = wrap<Engine>(worker);
const jobs = new Jobs({
  onBusy(busy) {
    find('main').ariaBusy = String(busy);
  },
  async afterEach() {
    find('#tensors').textContent = String(await engine.liveTensors());
  },
});

let photo: Photo = await decodePhoto(await (await fetch(DEFAULT_PHOTO)).blob());

function refresh(stale: readonly Element[]): void {
  showSettings(photo);
  for (const card of stale) {
    jobs.add(card.id, () => showView(card, engine.render(card.id as SceneName, photo, readSettings())));
  }
}

function showPhoto(credit: string): void {
  draw(find<HTMLCanvasElement>('#photo canvas'), photo);
  find('#photo .note').textContent = formatScaling(photo.original, photo);
  Object.assign(find('#credit'), { textContent: credit, title: credit });
  refresh(cards);
}

async function open(file: File): Promise<void> {
  try {
    photo = await decodePhoto(file);
  } catch {
    message.textContent = `Cannot read “${file.name}” as an image. It is damaged, too large, or in a format that this browser does not decode. JPEG, PNG and WebP work everywhere.`;
    return;
  }
  message.textContent = '';
  showPhoto(file.name);
}

showPhoto(DEFAULT_CREDIT);
onFile((file) => jobs.add('photo', () => open(file)));
followPointer();
for (const card of cards) card.addEventListener('input', () => refresh([card]));
find('#photo').addEventListener('input', () => refresh(cards.filter((card) => card.matches('.follows-box'))));

showBackend(await engine.backend());
await offerBenchmark(engine, jobs);
