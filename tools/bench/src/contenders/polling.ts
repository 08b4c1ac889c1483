const NAP_MS = 0.2;

/**
 * Dawn in Node waits for the adapter by spinning the event loop, which takes a core from a software adapter, while
 * onnxruntime sleeps. This naps at each turn of the loop, until the function that it returns is called.
 */
export function slowPolling(): () => void {
  const unchanging = new Int32Array(new SharedArrayBuffer(4));
  let pending = setImmediate(function nap(): void {
    Atomics.wait(unchanging, 0, 0, NAP_MS);
    pending = setImmediate(nap);
  });
  return () => clearImmediate(pending);
}
