/** Builds the addon for this machine. Its headers come from npm packages, so nothing is downloaded. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from './compile.js';

const folderOf = (name: string): string => dirname(createRequire(import.meta.url).resolve(name));

console.log('Compiling the native kernels; the first time takes a few minutes.');
await build({
  compiler: process.env.CXX || 'c++',
  architecture: process.arch,
  main: 'native/addon.cc',
  mainFlags: [
    ...['-isystem', folderOf('node-addon-api'), '-isystem', join(folderOf('node-api-headers'), 'include')],
    ...['-DNAPI_VERSION=8', '-DNAPI_CPP_EXCEPTIONS', '-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS'],
  ],
  linkFlags: ['-shared', ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : [])],
  output: 'dist/visionops.node',
}).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
