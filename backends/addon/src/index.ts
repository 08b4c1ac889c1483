/** Internal to visionops' native backends, and outside the compatibility promise. */
export { loadAddon, loadInstalledAddon } from './addon.js';
export { NativeBackend } from './backend.js';
export type { Installation } from './binary.js';
export { usableMemory } from './memory.js';
