import { type Device, OpError, type Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';

/** The built-in class of a value, such as `Uint8Array`, in whichever realm it was made. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Text from a file or a caller as a message shows it: short, and with no control characters. */
export function quote(text: string): string {
  const shown = text.length > 120 ? `${text.slice(0, 120)}...` : text;
  return `'${shown.replace(/\p{Cc}/gu, '\ufffd')}'`;
}

/** Throws `INVALID_ARGUMENT`: "`name` must be `expected`, got" the kind of `value`. */
export function refuseArgument(name: string, expected: string, value: unknown): never {
  const kind = typeof value === 'object' && value !== null ? classOf(value) : undefined;
  const got = kind ?? (typeof value === 'string' ? quote(value) : String(value).slice(0, 40));
  throw new OpError('INVALID_ARGUMENT', `${name} must be ${expected}, got ${got}`);
}

export function checkDevice(device: Device): void {
  if (typeof device?.zeros !== 'function') refuseArgument('device', 'a device', device);
}

export function checkTensor(name: string, value: unknown): asserts value is Tensor {
  const isTensor = typeof (value as Tensor | undefined)?.read === 'function' && classOf(value) === 'Tensor';
  if (!isTensor) refuseArgument(name, 'a visionops tensor', value);
}

/** `asCaller`, for a body that awaits. */
export async function asAsyncCaller<T>(caller: string, body: () => Promise<T>): Promise<T> {
  try {
    return await body();
  } catch (error) {
    return asCaller(caller, () => {
      throw error;
    });
  }
}
