export type { Pull, Vjp } from './types.js';
export { vjp } from './vjp.js';
