"""PyTorch's calls for the operators of families/operators.ts. Where it has several ways, all are given."""

import torch
from torch.nn import functional
from torchvision import ops


def _linear(x, weight, bias):
    calls = [lambda: functional.linear(x, weight, bias)]
    if torch.backends.mkldnn.is_available():
        # oneDNN on a weight that is reordered once, as in a model that torch.compile has frozen.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, x.numel() // x.shape[-1])
        calls.append(lambda: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], ""))
    return calls


def calls_for(op, options, tensors):
    """None for an operator of another kind."""
    x, other, weight, bias, scores = map(tensors.get, ("x", "other", "weight", "bias", "scores"))
    axis, size, step, iou = map(options.get, ("axis", "size", "step", "iouThreshold"))
    window = [options.get(name) for name in ("kernelSize", "stride", "padding")]
    corners, antialias = options.get("alignCorners"), options.get("antialias", False)
    if op == "linear":
        return _linear(x, weight, bias)
    return {
        "copy": [lambda: x.clone()],
        "add": [lambda: x + other],
        "mul": [lambda: x * other],
        "relu": [lambda: functional.relu(x)],
        "hardSwish": [lambda: functional.hardswish(x)],
        "silu": [lambda: functional.silu(x)],
        "gelu": [lambda: functional.gelu(x)],
        "maxPool2d": [lambda: functional.max_pool2d(x, *window)],
        "avgPool2d": [lambda: functional.avg_pool2d(x, *window)],
        "globalAvgPool2d": [lambda: functional.adaptive_avg_pool2d(x, 1), lambda: functional.avg_pool2d(x, x.shape[2:])],
        "resize": [lambda: functional.interpolate(x, size, None, options["mode"], corners, antialias=antialias)],
        "gridSample": [lambda: functional.grid_sample(x, tensors["grid"], "bilinear", options["paddingMode"], True)],
        "matmul": [lambda: x @ other],
        "batchNorm": [lambda: functional.batch_norm(x, tensors["mean"], tensors["variance"], weight, bias)],
        "groupNorm": [lambda: functional.group_norm(x, options["groups"], weight, bias)],
        "instanceNorm": [
            lambda: functional.instance_norm(x, weight=weight, bias=bias),
            lambda: functional.group_norm(x, x.shape[1], weight, bias),
        ],
        "layerNorm": [lambda: functional.layer_norm(x, weight.shape, weight, bias)],
        "softmax": [lambda: x.softmax(-1)],
        "mean": [lambda: x.mean(axis, True)],
        "amax": [lambda: x.amax(axis, True)],
        "norm": [lambda: torch.linalg.vector_norm(x, 2, axis, True), lambda: x.square().sum(axis, True).sqrt_()],
        "argmax": [lambda: x.argmax(axis, True), lambda: x.max(axis, True).indices],
        "topk": [lambda: x.topk(options["k"]).values],
        "concat": [lambda: torch.cat([x, other], axis)],
        "subsample": [lambda: x[:, :, ::step, ::step].clone()],
        "reflectionPad": [lambda: functional.pad(x, [size] * 4, "reflect")],
        "pixelShuffle": [lambda: functional.pixel_shuffle(x, options["upscaleFactor"])],
        "transpose": [lambda: x.permute(options["axes"]).contiguous()],
        "nms": [lambda: ops.nms(x, scores, iou)],
        "batchedNms": [
            lambda: ops.boxes._batched_nms_vanilla(x, scores, tensors["classes"], iou),
            lambda: ops.boxes._batched_nms_coordinate_trick(x, scores, tensors["classes"], iou),
        ],
    }.get(op)
