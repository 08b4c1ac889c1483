import { configure, type Ort } from '../models/open-onnxruntime.js';
import { isWasm, requirePeer, threads } from './serve.js';

export const ort: Ort = requirePeer(isWasm ? 'onnxruntime-web' : 'onnxruntime-node');

export const SESSION_OPTIONS: object = configure(ort, threads);
