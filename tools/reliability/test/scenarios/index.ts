import { capped } from './capped.js';
import { forgetting } from './forgetting.js';
import { misuse } from './misuse.js';

export const TOPICS = { capped, forgetting, misuse };
