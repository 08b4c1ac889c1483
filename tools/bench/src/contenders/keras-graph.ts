import { readFileSync } from 'node:fs';
import type { UpscalerWeights, Weight } from '@visionops/examples/upscaler';
import { type HostTensor, hostTensor } from '../host-tensor.js';
import { Graph } from './onnx-graph.js';

interface KerasLayer {
  readonly class_name: string;
  readonly name: string;
  readonly inbound_nodes: readonly (readonly [source: string])[][];
}

/** Adds the upscaler's kind of layer: convolutions are 'same' and linear, activations relu, upsampling 2x. */
function addLayer(graph: Graph, layer: KerasLayer, inputs: string[], weights: UpscalerWeights): string {
  const constant = ({ values, shape }: Weight): string => graph.constant(hostTensor(values, shape));
  switch (layer.class_name) {
    case 'Conv2D': {
      const kernel = weights[`${layer.name}/kernel`];
      const size = kernel.shape.slice(0, 2);
      // HWIO to OIHW, which onnxruntime folds as it loads the graph.
      const weight = graph.node('Transpose', [constant(kernel)], { perm: [3, 2, 0, 1] });
      const window = { kernel_shape: size, pads: [...size, ...size].map((taps) => taps >> 1) };
      return graph.node('Conv', [...inputs, weight, constant(weights[`${layer.name}/bias`])], window);
    }
    case 'Activation':
      return graph.node('Relu', inputs);
    case 'Add':
      return graph.node('Add', inputs);
    case 'Concatenate':
      return graph.node('Concat', inputs, { axis: 1 });
    case 'UpSampling2D': {
      const scales = constant({ values: Float32Array.of(1, 1, 2, 2), shape: [4] });
      const nearest = {
        mode: 'nearest',
        coordinate_transformation_mode: 'asymmetric',
        nearest_mode: 'floor',
      };
      return graph.node('Resize', [...inputs, '', scales], nearest);
    }
    default:
      throw new Error(`no ONNX form for the Keras layer ${layer.class_name}`);
  }
}

/** The upscaler's own `model.json`, layer for layer, on an NHWC `image`. */
export function kerasGraph(modelPath: string, weights: UpscalerWeights, image: HostTensor): Graph {
  const { modelTopology } = JSON.parse(readFileSync(modelPath, 'utf8'));
  const [input, ...layers]: KerasLayer[] = modelTopology.model_config.config.layers;
  const graph = new Graph();
  return graph.define(image, 'NHWC', (x) => {
    const values = { [input.name]: x };
    for (const layer of layers) {
      const sources = layer.inbound_nodes[0].map(([name]) => values[name]);
      values[layer.name] = addLayer(graph, layer, sources, weights);
    }
    return values[layers[layers.length - 1].name];
  });
}
