// Node and browsers both have it, but the language's own types do not.
declare const MessageChannel: new () => Record<
  'port1' | 'port2',
  { onmessage: () => void; postMessage(message: null): void; close(): void }
>;

/** Lets the event loop turn. Unlike a timer's, a message's delay has no minimum, in a hidden tab either. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
