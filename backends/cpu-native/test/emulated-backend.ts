/** A backend whose kernels run in kernel-server.cc, under an emulator. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { BackendPlugin } from '@visionops/core';
import type { Backend } from '@visionops/core/plugin';
import { descriptionOf, encode } from '../../addon/src/encoding.js';

async function* messagesOf(stream: AsyncIterable<Buffer>) {
  let pending = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readUInt32LE()) {
      const end = 4 + pending.readUInt32LE();
      yield pending.subarray(4, end);
      pending = pending.subarray(end);
    }
  }
  throw new Error('the kernel server has ended');
}

async function start(command: string, args: string[]): Promise<Backend<Uint8Array>> {
  const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const messages = messagesOf(server.stdout);
  const receive = async () => (await messages.next()).value as Buffer;
  const send = (bytes: Uint8Array) =>
    server.stdin.write(Buffer.concat([new Uint8Array(Uint32Array.of(bytes.length).buffer), bytes]));

  let queue = Promise.resolve();
  const enqueue = (step: () => unknown) => {
    queue = queue.then(step).then();
    queue.catch(() => {});
    return queue;
  };
  const copy = (from: Uint8Array, to: Uint8Array) => enqueue(() => to.set(from));

  const isa = `${await receive()}`;
  const ids = `${await receive()}`.split(' ');

  return {
    info: { isa },
    kernelFor: ({ id }) =>
      !ids.includes(id)
        ? undefined
        : {
            op: id,
            backend: 'emulated',
            plan: (params, specs) => (inputs, outputs) =>
              enqueue(async () => {
                const { numbers, words } = encode(descriptionOf(id, params, specs));
                const buffers = [
                  ...Object.keys(specs.inputs).map((name) => inputs[name]),
                  ...Object.keys(specs.outputs).map((name) => outputs[name]),
                ];
                for (const message of [
                  new Uint8Array(numbers.slice().buffer),
                  Buffer.from(words),
                  ...buffers,
                ])
                  send(message);
                for (const buffer of buffers) buffer.set(await receive());
              }),
          },
    alloc: (bytes) => new Uint8Array(bytes).fill(0xff),
    free: () => {},
    write: (buffer, data) => copy(data.slice(), buffer),
    read: copy,
    copy,
    clear: (buffer) => enqueue(() => buffer.fill(0)),
    fence: () => queue,
    memory: () => ({ cachedBytes: 0, peakBytes: 0 }),
    async close() {
      await queue;
      await once(server.stdin.end(), 'close');
    },
  };
}

export function emulated(command: string, args: string[]): BackendPlugin {
  return { abi: 1, name: 'emulated', start: () => start(command, args) };
}
