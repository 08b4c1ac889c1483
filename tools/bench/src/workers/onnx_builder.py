"""Serialises the graphs of onnx-graph.ts."""

import numpy
from onnx import TensorProto, helper, numpy_helper

from wire import serve

# The last opset at which onnxruntime has MaxRoiPool and RoiAlign, and the first with DeformConv.
OPSET = helper.make_opsetid("", 19)


def make_node(op, inputs, output, attributes):
    # JSON does not tell 1.0 from 1.
    typed = {name: float(value) if name in ("spatial_scale", "alpha") else value for name, value in attributes.items()}
    outputs = [output, f"{output} indices"] if op == "TopK" else [output]
    domain, _, name = op.rpartition("::")
    return helper.make_node(name, inputs, outputs, domain=domain, **typed)


def build(nodes, input_shapes, constants, outputs):
    graph = helper.make_graph(
        [make_node(**node) for node in nodes],
        "bench",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in input_shapes.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[OPSET])
    model.opset_import.extend(helper.make_opsetid(domain, 1) for domain in {node.domain for node in graph.node} - {""})
    return numpy.frombuffer(model.SerializeToString(), numpy.int8)


serve(build)
