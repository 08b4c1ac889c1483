/** Loaded into every thread of a test's process, to stand in for the engine that HINDRANCE names. */
const { Memory, instantiate } = WebAssembly;

const HINDRANCES = {
  phone() {
    WebAssembly.Memory = new Proxy(Memory, {
      construct(_, [pages]) {
        if (pages.maximum > 2048) throw new RangeError('Out of memory');
        return new Memory(pages);
      },
    });
  },
  /** Scratch that lies outside the memory makes a kernel trap. */
  trap() {
    const outside = { borrow: () => 2 ** 31, giveBack() {} };
    WebAssembly.instantiate = (module, { env, host }) =>
      instantiate(module, { env, host: { ...host, ...outside } });
  },
  'no workers'() {
    require('node:worker_threads').Worker = class {
      constructor() {
        throw new Error('not allowed');
      }
    };
  },
};

for (const name of process.env.HINDRANCE.split(',')) HINDRANCES[name]();
