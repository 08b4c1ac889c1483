export { loadAddon } from './addon.js';
export { NativeBackend } from './backend.js';
export { usableMemory } from './memory.js';
