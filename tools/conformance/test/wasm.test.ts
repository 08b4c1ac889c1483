import { createDevice } from '@visionops/core';
import { wasm } from '@visionops/wasm';
import { describeConformance } from '../src/index.js';

const on = (threads: number) => () => createDevice(wasm({ threads }));

// The generated cases are left to the full part.
const only = /^(golden|edge|layers' golden|queue)/;
describeConformance({ name: 'wasm', open: on(2), noFloat64: true, only });
describeConformance({ name: 'wasm', open: on(2), noFloat64: true, only, suite: 'layers' });
