// The ways in which files arrive: picked, dropped, pasted, or the sample model downloaded.
import { download } from '../download.js';
import { OCR_URLS } from '../ocr-files.js';
import { find, showMessage } from './dom.js';
import { openFiles } from './files.js';
import { reasonOf } from './format.js';
import { whileBusy } from './jobs.js';
import { TEXT_DETECTOR } from './model/model.js';

async function openSampleModel(button: HTMLElement): Promise<void> {
  if (button.ariaBusy === 'true') return;
  button.ariaBusy = 'true';
  try {
    const file = new File([await download(OCR_URLS.detection)], TEXT_DETECTOR);
    // The user has opened a model of their own meanwhile.
    if (find('#invitation').hidden) return;
    openFiles([file]);
  } catch (error) {
    showMessage(`The sample model did not load: ${reasonOf(error)}.`);
  } finally {
    button.ariaBusy = 'false';
  }
}

export function offerFiles(): void {
  const picker = find<HTMLInputElement>('#picker');
  const takePicked = (): void => {
    openFiles([...(picker.files ?? [])]);
    // Or picking the same file again would not count as a change.
    picker.value = '';
  };
  picker.addEventListener('change', takePicked);
  // It works before this script has arrived.
  takePicked();
  for (const button of document.querySelectorAll('.pick'))
    button.addEventListener('click', () => picker.click());
  const sample = find('#sample-model');
  sample.addEventListener('click', () => whileBusy(openSampleModel(sample)));

  const highlight = (on: boolean): boolean => document.body.classList.toggle('dropping', on);
  addEventListener('dragover', (event) => {
    event.preventDefault();
    highlight(event.dataTransfer?.types.includes('Files') ?? false);
  });
  addEventListener('dragleave', () => highlight(false));
  addEventListener('drop', (event) => {
    event.preventDefault();
    highlight(false);
    openFiles([...(event.dataTransfer?.files ?? [])]);
  });
  addEventListener('paste', ({ clipboardData }) => openFiles([...(clipboardData?.files ?? [])]));
}
