import { startBackends } from './backends.js';
import { find, showMessage } from './dom.js';
import { offerBenchmark } from './figures/benchmark.js';
import { offerModel } from './model/model.js';
import { offerCards } from './operators/cards.js';
import { offerCamera } from './photo/camera.js';
import { onPicture } from './photo/photo.js';
import { offerFiles } from './picking.js';
import { offerText } from './text.js';
import { offerViews, refreshView } from './views.js';

// Nothing here is awaited: every control works from the start, whatever is slow or never answers.
find('#no-script').remove();
find('#message button').addEventListener('click', () => showMessage());
onPicture(refreshView);
startBackends(refreshView);
offerModel();
offerText();
offerCards();
offerBenchmark();
offerCamera();
offerViews();
offerFiles();
