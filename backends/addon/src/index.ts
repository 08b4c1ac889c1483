/** Internal to visionops' native backends, and outside the compatibility promise. */
export { loadAddon } from './addon.js';
export { NativeBackend } from './backend.js';
export { buildCommand } from './binary.js';
export { usableMemory } from './memory.js';
