"""Exports torchvision's models to ONNX, with random weights, and runs them on PyTorch."""

import os
import sys
import warnings
from time import perf_counter

import torch
import torchvision
from torch import nn
from torch.onnx.symbolic_helper import parse_args

from wire import serve, time_calls

DEVICE = torch.device(os.environ["BENCH_DEVICE"])
OPSET = 19
TRIAL_MS = 100
loaded = {}
last_load = {}


class Deformable(nn.Module):
    """A 3x3 layer that predicts its own offsets and mask, as in DCNv2."""

    def __init__(self, plain):
        super().__init__()
        self.field = nn.Conv2d(plain.in_channels, 27, 3, plain.stride, 1)
        self.conv = torchvision.ops.DeformConv2d(plain.in_channels, plain.out_channels, 3, plain.stride, 1)

    def forward(self, x):
        offset, mask = self.field(x).split([18, 9], 1)
        return self.conv(x, offset, mask.sigmoid())


@parse_args(*5 * "v", *8 * "i", "b")
def deform_conv(graph, x, weight, offset, mask, bias, sh, sw, ph, pw, dh, dw, group, offset_group, _has_mask):
    window = {"strides_i": [sh, sw], "pads_i": [ph, pw, ph, pw], "dilations_i": [dh, dw]}
    return graph.op("DeformConv", x, weight, offset, bias, mask, group_i=group, offset_group_i=offset_group, **window)


def build(name):
    """`deformable_` goes before a ResNet's name."""
    base = name.removeprefix("deformable_")
    is_segmenter = base in torchvision.models.list_models(torchvision.models.segmentation)
    model = torchvision.models.get_model(base, weights=None, **({"weights_backbone": None} if is_segmenter else {}))
    if base != name:
        for block in [*model.layer2, *model.layer3, *model.layer4]:
            block.conv2 = Deformable(block.conv2)
    if is_segmenter:
        model.register_forward_hook(lambda _model, _inputs, outputs: outputs["out"])
    return model.eval()


def calibrate(model, shape):
    """As they start, most layers pass on almost nothing, and a wrong one would not show in the result."""
    for name, parameter in model.named_parameters():
        if name.endswith("layer_scale"):
            parameter.fill_(0.2)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1
            layer.train()
    model(torch.rand(4, *shape[1:]))
    model.eval()


def export(name, shape, path):
    """Its weights go beside it, for `load`."""
    torch.manual_seed(0)
    model = build(name)
    calibrate(model, shape)
    torch.save({"name": name, "weights": model.state_dict()}, path + ".pt")
    names = {"input_names": ["image"], "output_names": ["scores"]}
    torch.onnx.export(model, torch.rand(shape), path, opset_version=OPSET, dynamo=False, **names)


def call_of(saved, image, memory_format, as_graph):
    """From an array to a new array, as ours is timed."""
    model = build(saved["name"])
    model.load_state_dict(saved["weights"])
    model.to(DEVICE, memory_format=memory_format)
    source = torch.from_numpy(image)
    x = source.to(DEVICE, memory_format=memory_format, copy=True)
    # cuDNN chooses its algorithms here, which it cannot do during a capture.
    y = model(x)
    if not as_graph:
        return lambda: model(x.copy_(source)).cpu().numpy()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = model(x)

    def replay(_kept_alive=model):
        x.copy_(source)
        graph.replay()
        return y.cpu().numpy()

    return replay


def load(key, job):
    start = perf_counter()
    saved = torch.load(job["path"] + ".pt")
    calls = [
        call_of(saved, job["inputs"]["image"], memory_format, as_graph)
        for memory_format in (torch.contiguous_format, torch.channels_last)
        for as_graph in ([False, True] if DEVICE.type == "cuda" else [False])
    ]
    loaded[key] = min(calls, key=lambda call: min(time_calls(call, TRIAL_MS)))
    last_load["loadMilliseconds"] = (perf_counter() - start) * 1000


def describe():
    where = torch.cuda.get_device_name() if DEVICE.type == "cuda" else "on the CPU, so these are not figures of a GPU"
    return f"PyTorch {torch.__version__} ({where})"


def usage():
    return last_load


def results(key):
    return {"scores": loaded[key]()}


def time(key, duration):
    return time_calls(loaded[key], duration)


warnings.simplefilter("ignore", DeprecationWarning)
torch.set_grad_enabled(False)
torch.set_num_threads(int(sys.argv[1]))
torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
torch.onnx.register_custom_op_symbolic("torchvision::deform_conv2d", deform_conv, OPSET)
serve(describe, export, load, usage, results, time)
