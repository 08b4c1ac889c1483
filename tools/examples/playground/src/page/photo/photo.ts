// The one photo that every view works on: a sample, the user's file or the camera's latest frame.
import { formatScaling } from '../../../../src/demo/image.js';
import { download } from '../../download.js';
import { find, showMessage } from '../dom.js';
import { plainText, reasonOf } from '../format.js';
import { whileBusy } from '../jobs.js';
import { Picture } from './picture.js';

const SAMPLES = {
  cat: {
    url: new URL('../../../../photos/chelsea.png', import.meta.url),
    credit: 'Photo: Stefan van der Walt (CC0)',
  },
  notice: { url: new URL('../../../../photos/notice.png', import.meta.url), credit: 'A sample with text' },
};

export type SampleName = keyof typeof SAMPLES;

let picture: Picture | undefined;
/** What is shown, or on its way. */
let wanted: SampleName | 'own' | undefined;
let isLoading = false;
let onChange: () => void = () => {};

export function currentPicture(): Picture | undefined {
  return picture;
}

export function isSampleLoading(): boolean {
  return isLoading;
}

export function onPicture(changed: () => void): void {
  onChange = changed;
}

function show(shown: Picture, credit: string): void {
  picture = shown;
  isLoading = false;
  shown.drawOn(find<HTMLCanvasElement>('#photo canvas'));
  find('#photo .note').textContent = formatScaling(shown.original, shown.canvas);
  Object.assign(find('#credit'), { textContent: credit, title: credit });
  onChange();
}

/** From now on no sample takes its place, not even one that is still loading. */
export function showOwn(own: Picture, name: string): void {
  wanted = 'own';
  show(own, plainText(name));
}

async function loadSample(name: SampleName): Promise<void> {
  const { url, credit } = SAMPLES[name];
  try {
    const sample = await Picture.decode(await download(url));
    if (wanted === name) show(sample, credit);
  } catch (error) {
    if (wanted !== name) return;
    isLoading = false;
    showMessage(
      `The sample photo did not load: ${reasonOf(error)}. Choose a photo of your own, or use the camera.`,
    );
    find('#credit').textContent = 'No photo yet';
    onChange();
  }
}

/** Replaces another sample, but never the user's photo. */
export function suggestSample(name: SampleName): void {
  if (wanted === 'own' || wanted === name) return;
  wanted = name;
  picture = undefined;
  isLoading = true;
  find<HTMLCanvasElement>('#photo canvas').width = 0;
  find('#photo .note').textContent = '';
  find('#credit').textContent = 'Loading a sample…';
  void whileBusy(loadSample(name));
}
