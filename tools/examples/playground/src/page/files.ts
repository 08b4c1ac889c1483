// Works out what each of the user's files is, and opens it.
import type { OnnxInfo } from '@visionops/onnx';
import { find, showMessage } from './dom.js';
import { engine } from './engine.js';
import { quoted, reasonOf } from './format.js';
import { pauseJobs, whileBusy } from './jobs.js';
import {
  addWeights,
  checkWeightNames,
  missingWeights,
  nameClasses,
  openModel,
  wantsWeights,
} from './model/model.js';
import { stopCamera } from './photo/camera.js';
import { showOwn } from './photo/photo.js';
import { Picture } from './photo/picture.js';
import { currentView, showView } from './views.js';

const ENDINGS = {
  model: /\.onnx$/i,
  weights: /[._](data|bin|weights)$/i,
  labels: /\.(txt|names)$/i,
  photo: /\.(jpe?g|png|webp|gif|avif|bmp|heic|heif|tiff?)$/i,
};
/** Protobuf's limit. */
const MOST_MODEL_BYTES = 2 ** 31 - 1;
/** ImageNet-21k's names take half of one. */
const MOST_LABEL_BYTES = 4e6;

/** Files that came before the model that may keep its weights in them. They serve the next model, and no later one. */
let spare: File[] = [];
let previous: Promise<void> = Promise.resolve();

function isPhoto({ name, type }: File): boolean {
  return type.startsWith('image/') || ENDINGS.photo.test(name);
}

async function openPhoto(file: File): Promise<void> {
  const picture = await Picture.decode(file).catch(() => {
    throw new Error(
      `Cannot read ${quoted(file.name)} as an image. It is damaged, too large, or in a format that this browser does not decode. JPEG, PNG and WebP work everywhere`,
    );
  });
  stopCamera();
  showOwn(picture, file.name);
  if (currentView() === 'benchmark') showView('model');
}

async function inspect(file: File): Promise<OnnxInfo> {
  try {
    if (file.size > MOST_MODEL_BYTES) throw new Error('an ONNX file is under 2 GiB');
    const info = await engine.inspect(file);
    checkWeightNames(info);
    return info;
  } catch (error) {
    throw new Error(
      `Cannot read ${quoted(file.name)} as a model: ${reasonOf(error).replace('inspectOnnx: ', '')}`,
    );
  }
}

/** Brings the model's results into sight, or what stands in their way. */
function showOutcome(): void {
  showView('model');
  find('#outcome > :not([hidden]) h2').scrollIntoView({ block: 'nearest' });
}

async function openModelFile(file: File, companions: readonly File[]): Promise<void> {
  openModel(file, await inspect(file));
  addWeights(
    spare.filter((early) => wantsWeights(early) && !companions.some(({ name }) => name === early.name)),
  );
  spare = [];
  showOutcome();
}

async function openLabels(file: File): Promise<void> {
  if (file.size > MOST_LABEL_BYTES)
    throw new Error(`${quoted(file.name)} is too large for a list of classes`);
  nameClasses(await file.text());
}

function explainUnusedWeights({ name }: File): string {
  const [missing] = missingWeights();
  if (missing)
    return `The model needs ${quoted(missing)}, not ${quoted(name)}. If that is the same file, rename it`;
  return `${quoted(name)} looks like weights, but no open model lacks a file of that name. Add its .onnx file`;
}

/** A file whose name does not say what it is. */
async function openUnknown(file: File): Promise<void> {
  try {
    await openPhoto(file).catch(() => openModelFile(file, []));
  } catch (error) {
    throw new Error(
      `${reasonOf(error)}. This page takes an ONNX model, its weights, a photo, or class names in a .txt`,
    );
  }
}

/** One whose name does not end in .onnx, and that the open model has not asked for. */
async function openOther(file: File): Promise<void> {
  if (isPhoto(file)) return openPhoto(file);
  if (ENDINGS.labels.test(file.name)) return openLabels(file);
  try {
    if (ENDINGS.weights.test(file.name)) throw new Error(explainUnusedWeights(file));
    await openUnknown(file);
  } catch (error) {
    spare.push(file);
    throw error;
  }
}

async function openAll(files: readonly File[]): Promise<void> {
  const complaints: string[] = [];
  const complain = (error: unknown): void => void complaints.push(`${reasonOf(error)}.`);
  const [model, ...moreModels] = files.filter(({ name }) => ENDINGS.model.test(name));
  const others = files.filter(({ name }) => !ENDINGS.model.test(name));
  if (moreModels.length > 0)
    complaints.push(`One model is open at a time, so only ${quoted(model.name)} was read.`);
  if (model) await openModelFile(model, others).catch(complain);
  const weights = others.filter(wantsWeights);
  addWeights(weights);
  if (weights.length > 0) showOutcome();
  for (const file of others.filter((other) => !weights.includes(other)))
    await openOther(file).catch(complain);
  if (complaints.length > 0) showMessage(complaints.slice(0, 3).join(' '));
}

/** In the order in which they came, however long each takes. */
export function openFiles(files: readonly File[]): void {
  if (files.length === 0) return;
  // Now and not at their turn, which would take away what the files just before them have to say.
  showMessage();
  previous = whileBusy(previous.then(() => openAll(files)).catch(reportError));
  // Or a model would first run on the last photo, and again for each file that came with it.
  pauseJobs(previous);
}
