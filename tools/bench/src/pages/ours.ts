import { wasm } from '@visionops/wasm';
import { openOurs } from '../models/open-ours.js';
import { servePage } from './serve.js';

await servePage(({ file, threads }, read) => openOurs(wasm({ threads }), read, file));
