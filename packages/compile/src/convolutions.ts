/** The three convolutions, whose params the passes edit. */
import type { Layout } from '@visionops/core';
import type { ConvolutionParams, Epilogue } from '@visionops/core/convolution';
import { type Image, image } from '@visionops/core/operator';
import { mapValues, type Node, type View } from './graph.js';
import { permuted } from './views.js';

export type Convolution = Node<
  ConvolutionParams & { readonly epilogue?: Epilogue; readonly offset?: Image; readonly mask?: Image }
>;

/** The inputs that have y's layout. */
export const LIKE_Y: readonly string[] = ['residual', 'offset', 'mask'];

export function isConvolution(node: Node | undefined): node is Convolution {
  return /^(conv2d|conv2dTranspose|deformableConv2d)@[12]$/.test(node?.kernel.id ?? '');
}

export function otherThan(layout: Layout): Layout {
  return layout === 'NCHW' ? 'NHWC' : 'NCHW';
}

/** The same elements, with the axes of an image in one layout put in the order of another. */
export function asLayout(view: View, from: Layout, to: Layout): View {
  if (from === to) return view;
  return permuted(view, to === 'NHWC' ? [0, 2, 3, 1] : [0, 3, 1, 2]);
}

/** The same call with its images' axes in other orders. Its views are yet to be made whole. */
export function withLayouts(node: Convolution, xLayout: Layout, yLayout: Layout): Convolution {
  const { x, y, offset, mask } = node.params;
  const deformation = offset && mask && { offset: image(offset, yLayout), mask: image(mask, yLayout) };
  const params = { ...node.params, x: image(x, xLayout), y: image(y, yLayout), ...deformation };
  const inputs = mapValues(node.inputs, (view, name) => {
    if (name === 'x') return asLayout(view, x.layout, xLayout);
    return LIKE_Y.includes(name) ? asLayout(view, y.layout, yLayout) : view;
  });
  return { ...node, params, inputs, outputs: { y: asLayout(node.outputs.y, y.layout, yLayout) } };
}
