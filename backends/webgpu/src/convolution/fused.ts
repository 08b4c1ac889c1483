/** Version 2 of a convolution: version 1 with an expression in its epilogue. */
import type { Epilogue } from '@visionops/core/convolution';
import type { Kernel } from '@visionops/core/plugin';
import { evaluator } from '../expression/evaluator.js';
import { linked } from '../expression/library.js';
import { apply, operand, operandsOf, termOf } from '../expression/term.js';
import { joined } from '../primitives/leaves.js';
import type { View } from '../primitives/views.js';
import { kernel } from '../runtime/kernel.js';
import { MAX_BINDINGS, quadOf, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { reader, type Slots } from '../wgsl/tensors.js';

/** Gives `fn finish(sum, channels)`. */
function finishOf({ program, operands }: Epilogue, { inputs }: Slots): Source {
  const sum = apply('sum');
  const root = termOf(program, [sum, ...operands.map((name) => operand(inputs[name] as View))]);
  const { source, call } = evaluator('evaluate', root, 'f32', (term) => term === sum);
  const resultAt = (lane: number): string =>
    call(({ view }) =>
      view ? `${view.name}_at(${view.elements > 1 ? `channels[${lane}]` : 0})` : `sum[${lane}]`,
    );
  return wgsl`${joined(operandsOf(root).map(reader))}${source}
    fn finish(sum: vec4f, channels: vec4u) -> vec4f { return ${quadOf(resultAt)}; }`;
}

export function fusedKernel<Params>(op: string, forward: (params: Params, slots: Slots) => Shader[]): Kernel {
  const fused = kernel<Params & { epilogue: Epilogue }>(op, (params, slots) =>
    forward({ ...params, finish: finishOf(params.epilogue, slots) }, slots).map(linked),
  );
  return {
    ...fused,
    plan: (params, specs, backend) =>
      Object.keys(specs.inputs).length < MAX_BINDINGS
        ? fused.plan(params as never, specs, backend)
        : { declined: 'its tensors are more than a shader can bind' },
  };
}
