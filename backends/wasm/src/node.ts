/**
 * Node's own modules, which Deno and Bun have too. They are asked for when the program runs, so that a bundler for
 * browsers never sees their names.
 */
export const builtin: NodeJS.Process['getBuiltinModule'] | undefined = /^https?:/.test(import.meta.url)
  ? undefined
  : globalThis.process?.getBuiltinModule;

/** The path of a file in this package's dist/. A bundle for a server looks for the installed package. */
export function installedFile(node: NonNullable<typeof builtin>, name: string): string {
  const { createRequire } = node('module');
  const { dirname, join } = node('path');
  // A CommonJS bundle has no URL.
  const here: string = import.meta.url ?? node('process').argv[1];
  const isBundled = !here.endsWith('/wasm/dist/index.js');
  const entry = isBundled ? createRequire(here).resolve('@visionops/wasm') : node('url').fileURLToPath(here);
  return join(dirname(entry), name);
}
