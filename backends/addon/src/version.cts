/** CommonJS can name a JSON file in a way that every Node, bundler and file tracer follows. */
const version: string = require('../package.json').version;

export = version;
