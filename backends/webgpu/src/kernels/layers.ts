import type { Kernel } from '@visionops/core/plugin';
import type { MapParams } from '@visionops/core/primitives';
import { forward } from '../convolution/convolve.js';
import { fusedKernel } from '../convolution/fused.js';
import { transposedForward } from '../convolution/phases.js';
import { deformableForward } from '../deformable/forward.js';
import { scalarFor } from '../expression/scalars.js';
import { operand, type Term, termOf } from '../expression/term.js';
import { copy } from '../primitives/copy.js';
import { gather } from '../primitives/gather.js';
import { primitive } from '../primitives/kernel.js';
import { map } from '../primitives/map.js';
import { matmul } from '../primitives/matmul.js';
import { nms } from '../primitives/nms.js';
import { reduce } from '../primitives/reduce.js';
import { scan } from '../primitives/scan.js';
import { scatter } from '../primitives/scatter.js';
import { topk } from '../primitives/topk.js';
import type { Named, View } from '../primitives/views.js';
import { window } from '../primitives/window.js';

function rootOf({ program }: MapParams, inputs: Named<View>): Term {
  return termOf(program, Object.values(inputs).map(operand));
}

function allKernels(): Kernel[] {
  return [
    primitive<MapParams>('map@1', (passes, params, inputs, { y }) =>
      map(passes, rootOf(params, inputs), scalarFor(params.program.domain), y),
    ),
    primitive<MapParams>('reduce@1', (passes, params, inputs, { y }) =>
      reduce(passes, rootOf(params, inputs), scalarFor(params.program.domain), params, y),
    ),
    primitive('copy@1', copy),
    primitive('window@1', window),
    primitive('window@2', window),
    primitive('gemm@1', matmul),
    primitive('gemm@2', matmul),
    primitive('gather@1', gather),
    primitive('scatter@1', scatter),
    primitive('scan@1', scan),
    primitive('topk@1', topk),
    primitive('nms@1', nms),
    fusedKernel('conv2d@2', forward),
    fusedKernel('conv2dTranspose@2', transposedForward),
    fusedKernel('deformableConv2d@2', deformableForward),
  ];
}

/** What all the layers and their gradients are made of, and the convolutions' further activations, for `device.register`. */
export const layerKernels: readonly Kernel[] = /* @__PURE__ */ allKernels();
