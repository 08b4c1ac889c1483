import { describeOnDawn } from './conformance.js';

// Compiling shaders takes nearly all the time, so this is one case of each operator, with its gradients.
describeOnDawn({
  name: 'webgpu',
  only: /^golden values: (conv2d: groups, relu|conv2dTranspose: 4x4.*|deformableConv2d: v2, relu|roi\w+: .*scaled|temporal\w+: defaults)$/,
  variant: { dtype: 'float32', layout: 'NHWC' },
});

describeOnDawn({ name: 'webgpu', suite: 'layers', only: /golden values: (relu|amax|topk): drawn/ });
