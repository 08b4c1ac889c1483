/** For authors of backends and kernels. contract/backend.ts is the whole contract. */
export type {
  Backend,
  BackendPlugin,
  CallSpecs,
  ImagePreference,
  ImageRegion,
  Kernel,
  OperandSpec,
  OperatorIdentity,
  OutputSpec,
  Replay,
  Runner,
  Sequence,
} from './contract/backend.js';
export { backendOf, bufferOf, tensorOn } from './runtime/interop.js';
export type { TensorSpec } from './values/shape.js';
