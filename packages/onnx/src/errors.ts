import { OpError } from '@visionops/core';

/** For a file that breaks ONNX's rules. */
export function refuseModel(message: string): never {
  throw new OpError('INVALID_ARGUMENT', message);
}

/** For a valid model that needs something which is missing here. */
export function refuseFeature(feature: string): never {
  throw new OpError('UNSUPPORTED', `${feature} is not supported`);
}

/** An `OpError` with `where` before its message. Any other error stays as it is. */
export function located(where: string, error: unknown): unknown {
  if (!(error instanceof OpError)) return error;
  return new OpError(
    error.code,
    `${where}: ${error.message}`,
    'cause' in error ? { cause: error.cause } : {},
  );
}

/** A name from the file, short enough for a message. */
export function quoted(name: string): string {
  return `'${name.length > 120 ? `${name.slice(0, 120)}...` : name}'`;
}
