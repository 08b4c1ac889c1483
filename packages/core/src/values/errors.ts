/** Why a call was refused or a device failed. Later releases may add codes. */
export type ErrorCode =
  | 'INVALID_OPTION'
  | 'SHAPE_MISMATCH'
  | 'DTYPE_MISMATCH'
  | 'INVALID_ARGUMENT'
  | 'DEVICE_MISMATCH'
  | 'DISPOSED'
  | 'ALIASED'
  | 'NO_KERNEL'
  | 'UNSUPPORTED'
  | 'TOO_LARGE'
  | 'OUT_OF_MEMORY'
  | 'BACKEND_UNAVAILABLE'
  | 'DEVICE_LOST';

const ERROR_BRAND: unique symbol = Symbol.for('visionops.error');

/** Every error that visionops throws. `instanceof` also holds for errors from another copy of core. */
export class OpError extends Error {
  override readonly name: string = 'OpError';
  /** What kind of fault this is. Match on the code; messages may be reworded. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, ERROR_BRAND, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    const branded = typeof value === 'object' && value !== null && ERROR_BRAND in value;
    // biome-ignore lint/complexity/noThisInStatic: a subclass must not claim every OpError
    return this === OpError ? branded : Function.prototype[Symbol.hasInstance].call(this, value);
  }
}

/** Runs `body`, and starts the message of any OpError that it throws with the caller's name. */
export function asCaller<T>(caller: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    if (!(error instanceof OpError)) throw error;
    // A new error, since a lost device may throw the same one at every call.
    const options = 'cause' in error ? { cause: error.cause } : undefined;
    throw new OpError(error.code, `${caller}: ${error.message}`, options);
  }
}

/** The built-in class of a value, such as `Float32Array`, in whichever realm it was made. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** A short rendering of any value, for the "got ..." part of a message. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `'${value.length > 40 ? `${value.slice(0, 40)}...` : value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  const list = (items: string[], total: number): string => items.join(', ') + (total > 8 ? ', ...' : '');
  if (depth < 2 && Array.isArray(value)) {
    const items = value.slice(0, 8).map((item) => describe(item, depth + 1));
    return `[${list(items, value.length)}]`;
  }
  if (depth < 2 && classOf(value) === 'Object') {
    const entries = Object.entries(value);
    const items = entries.slice(0, 8).map(([key, item]) => `${key}: ${describe(item, depth + 1)}`);
    return `{ ${list(items, entries.length)} }`;
  }
  return `${/^[AEIO]/.test(classOf(value)) ? 'an' : 'a'} ${classOf(value)}`;
}

/** Throws "`name` must be `expected`, got `value`". */
export function refuse(code: ErrorCode, name: string, expected: string, value: unknown): never {
  throw new OpError(code, `${name} must be ${expected}, got ${describe(value)}`);
}
