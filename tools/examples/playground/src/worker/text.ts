import type { Device } from '@visionops/core';
import type { Image } from '../../../src/demo/image.js';
import { createTextReader, type Line, type OcrFiles, type TextReader } from '../../../src/ocr/reader.js';
import { download } from '../download.js';
import { OCR_URLS } from '../ocr-files.js';

export interface TimedLines {
  readonly lines: readonly Line[];
  readonly milliseconds: number;
}

const readers = new Map<Device, TextReader>();
let files: Promise<OcrFiles> | undefined;

async function downloadFiles(): Promise<OcrFiles> {
  const bytesAt = async (url: URL): Promise<Uint8Array> =>
    new Uint8Array(await (await download(url)).arrayBuffer());
  const [detection, direction, recognition, dictionary] = await Promise.all([
    bytesAt(OCR_URLS.detection),
    bytesAt(OCR_URLS.direction),
    bytesAt(OCR_URLS.recognition),
    download(OCR_URLS.dictionary).then((blob) => blob.text()),
  ]);
  return { detection, direction, recognition, dictionary };
}

/** After a failure, the next call tries again. */
export function ocrFiles(): Promise<OcrFiles> {
  files ??= downloadFiles().catch((error: unknown) => {
    files = undefined;
    throw error;
  });
  return files;
}

export async function readText(device: Device, photo: Image): Promise<TimedLines> {
  const reader = readers.get(device) ?? (await createTextReader(device, await ocrFiles()));
  readers.set(device, reader);
  const start = performance.now();
  const lines = await reader.read(photo);
  return { lines, milliseconds: performance.now() - start };
}
