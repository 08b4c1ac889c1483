// The open model: its files, and the cards that follow from them.
import type { OnnxInfo } from '@visionops/onnx';
import type { ModelFiles, Trial } from '../../worker/model.js';
import { caption, redraw } from '../card.js';
import { find } from '../dom.js';
import { engine } from '../engine.js';
import { offerMeasuring } from '../figures/measuring.js';
import { profile } from '../figures/profile.js';
import { formatTime, quoted } from '../format.js';
import { addJob } from '../jobs.js';
import { currentPicture, isSampleLoading, suggestSample } from '../photo/photo.js';
import { showFacts, showList } from './facts.js';
import { form, hasFreeSize, offerPreparation, readPreparation, readSize } from './preparation.js';
import { showTiles } from './tiles.js';

interface Model extends ModelFiles {
  readonly info: OnnxInfo;
}

/** The name of the model that the page offers. */
export const TEXT_DETECTOR = 'ch_PP-OCRv4_det_infer.onnx';

const results = find('#results');
let model: Model | undefined;
let lastId = 0;
let labels: readonly string[] = [];
let clearProfile: () => void;

function missingFiles({ info, weights }: Model): string[] {
  return info.externalFiles.filter((location) => !weights.has(location));
}

function canRun(open: Model | undefined): open is Model {
  return open !== undefined && open.info.unsupported.length === 0 && missingFiles(open).length === 0;
}

/** A browser gives a file's name without its folder. */
function fileNameOf(location: string): string {
  return location.replace(/^.*[/\\]/s, '');
}

function locationsOf({ name }: File, { externalFiles }: OnnxInfo): string[] {
  return externalFiles.filter((location) => fileNameOf(location) === name);
}

/** Throws if one file would serve for two, which would give wrong results. */
export function checkWeightNames({ externalFiles }: OnnxInfo): void {
  const names = new Set<string>();
  for (const name of externalFiles.map(fileNameOf)) {
    if (names.has(name))
      throw new Error(
        `it keeps weights in two files named ${quoted(name)}, which a browser cannot tell apart`,
      );
    names.add(name);
  }
}

function trialOf({ id, file, weights }: ModelFiles): Trial {
  const picture = currentPicture();
  return {
    files: { id, file, weights },
    photo: picture?.image(),
    size: readSize(picture?.canvas),
    preparation: readPreparation(),
  };
}

export function suggestPhoto(): void {
  suggestSample(model?.file.name === TEXT_DETECTOR ? 'notice' : 'cat');
}

export function refreshModel(): void {
  const open = model;
  if (!canRun(open) || isSampleLoading()) return;
  redraw(results, {
    async compute(backend) {
      const run = await engine.runModel(backend, trialOf(open));
      if (open !== model) throw new DOMException('another model is open', 'AbortError');
      return run;
    },
    show({ value: run, backend }) {
      showTiles(find('.tiles', results), run, { isBgr: readPreparation().order === 'BGR', labels });
      return `${formatTime(run.milliseconds)} on ${backend}${run.compiled ? ', with compiling' : ''}`;
    },
    advice: hasFreeSize() ? 'The model may need another width or height.' : '',
  });
}

function show(open: Model | undefined): void {
  model = open;
  suggestPhoto();
  void engine.stopModel();
  clearProfile();
  caption(results);
  find('.tiles', results).replaceChildren();
  const unsupported = open?.info.unsupported ?? [];
  showList('unsupported', unsupported);
  showList('missing', open && unsupported.length === 0 ? missingFiles(open) : []);
  find('#invitation').hidden = open !== undefined;
  find('#model').hidden = open === undefined;
  for (const part of [results, form, find('#profile')]) part.hidden = !canRun(open);
  if (open) showFacts(open.file, open.weights.values(), open.info);
  if (canRun(open)) refreshModel();
  else addJob(results, () => engine.closeModel());
}

export function openModel(file: File, info: OnnxInfo): void {
  if (model) labels = [];
  offerPreparation(info);
  show({ id: ++lastId, file, info, weights: new Map() });
}

/** The locations of the weights that the open model still lacks. */
export function missingWeights(): string[] {
  return model ? missingFiles(model) : [];
}

/** Whether the open model keeps weights in a file of that name, and still needs them: it lacks some, or has failed. */
export function wantsWeights(file: File): boolean {
  if (!model || locationsOf(file, model.info).length === 0) return false;
  return missingFiles(model).length > 0 || find('[role=alert]', results).textContent !== '';
}

export function addWeights(files: readonly File[]): void {
  if (!model || files.length === 0) return;
  const weights = new Map(model.weights);
  for (const file of files) for (const location of locationsOf(file, model.info)) weights.set(location, file);
  show({ ...model, id: ++lastId, weights });
}

/** Names the classes of the open model, or with none of the next, a line for each. */
export function nameClasses(text: string): void {
  labels = text.trimEnd().split(/\r?\n/);
  refreshModel();
}

export function offerModel(): void {
  clearProfile = offerMeasuring(find('#profile'), (...rest) => profile(trialOf(model as Model), ...rest));
  find('#close').addEventListener('click', () => {
    labels = [];
    show(undefined);
    find('#invitation button').focus();
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('change', () => {
    if (!form.reportValidity()) return;
    void engine.stopModel();
    clearProfile();
    refreshModel();
  });
}
