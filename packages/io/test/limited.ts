import { createDevice, reference } from '@visionops/core';

/** The reference backend under another name, with only some kernels. It notes those that run, and each transfer. */
export async function limited(hasKernel: (id: string, dtypes: string[]) => boolean) {
  const backend = await reference().start();
  const seen = { kernels: new Set<string>(), written: [] as number[], read: [] as number[] };
  const [kernelFor, write, read] = [backend.kernelFor, backend.write, backend.read].map((method) =>
    method.bind(backend),
  );
  Object.assign(backend, {
    kernelFor: (operator) => ({
      op: operator.id,
      backend: 'limited',
      plan(params, specs) {
        const dtypes = Object.values({ ...specs.inputs, ...specs.outputs }).map(({ dtype }) => dtype);
        if (!hasKernel(operator.id, dtypes)) return { declined: `it lacks ${operator.id}` };
        const run = kernelFor(operator).plan(params, specs);
        return (inputs, outputs) => seen.kernels.add(operator.id) && run(inputs, outputs);
      },
    }),
    write: (buffer, data) => seen.written.push(data.length) && write(buffer, data),
    read: (buffer, into) => seen.read.push(into.length) && read(buffer, into),
  });
  return { device: await createDevice({ abi: 1, name: 'limited', start: () => backend }), seen };
}
