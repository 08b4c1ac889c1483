import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARRAY_TYPES, type HostTensor } from '../host-tensor.js';

/** One line of JSON. Each tensor's values go to a file in `folder`, which the reader deletes. wire.py is the twin. */
export function encode(message: unknown, folder: string): string {
  const spill = (_key: string, value: Partial<HostTensor> | undefined): unknown => {
    if (!ArrayBuffer.isView(value?.data)) return value;
    const file = join(folder, randomUUID());
    writeFileSync(file, value.data);
    return { file, shape: value.shape, dtype: value.dtype };
  };
  return `${JSON.stringify(message, spill)}\n`;
}

export function decode<Message>(line: string): Message {
  return JSON.parse(line, (_key, value: (HostTensor & { file?: string }) | null) => {
    if (!value?.file) return value;
    const { buffer } = new Uint8Array(readFileSync(value.file));
    rmSync(value.file);
    return { data: new ARRAY_TYPES[value.dtype](buffer), shape: value.shape, dtype: value.dtype };
  });
}
