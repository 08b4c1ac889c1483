/** A worker's script. The leader runs the queue, and helpers take their share of each kernel's tasks. */
import { instantiate } from './binding.js';
import { messageOf } from './fault.js';
import { builtin } from './node.js';
import type { Assignment, Command, Role } from './protocol.js';
import { type Reporter, Server } from './server.js';

const parent = builtin?.('worker_threads').parentPort;
const report: Reporter = (message, transfer = []) =>
  parent ? parent.postMessage(message, transfer) : postMessage(message, { transfer });

async function help(module: WebAssembly.Module, leader: MessagePort): Promise<void> {
  const { data } = await new Promise<MessageEvent<Assignment>>((resolve) => {
    leader.onmessage = resolve;
  });
  const exports = await instantiate(module, data.memory);
  exports.__stack_pointer.value = data.stackTop;
  report({ kind: 'ready' });
  exports.serve(data.host, data.worker);
}

let server: Server | undefined;

/** Commands come only once every worker is ready. */
async function receive(message: Role | Command[]): Promise<void> {
  try {
    if (Array.isArray(message)) server?.receive(message);
    else if (message.role === 'helper') await help(message.module, message.ports[0]);
    else server = await Server.open(message.module, message.ports, report);
  } catch (error) {
    report({ kind: 'lost', reason: messageOf(error) });
  }
}

if (parent) parent.on('message', receive);
else addEventListener('message', ({ data }) => receive(data));
