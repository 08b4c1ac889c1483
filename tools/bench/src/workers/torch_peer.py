"""Runs layers on PyTorch and torchvision."""

import gc
import os
import sys

import torch
import torchvision
from torch.nn import functional
from torchvision import ops

import wire
from torch_families import calls_for

DEVICE = torch.device(os.environ.get("BENCH_DEVICE", "cpu"))
BURST = int(os.environ.get("BENCH_BURST", "1"))
TRIAL_MS = 20
synchronize = torch.cuda.synchronize if DEVICE.type == "cuda" else lambda: None
loaded = {}


def shift(x, options, reverse):
    """Writes each element once, which is faster than the usual zeros_like or cat."""
    clips = x.view(-1, options["segments"], *x.shape[1:])
    first, second = (int(n * x.shape[1] * options["shiftRatio"]) for n in (1, 2))
    past, future = slice(0, first), slice(first, second)
    if reverse:
        past, future = future, past
    y = torch.empty_like(clips)
    y[:, 1:, past] = clips[:, :-1, past]
    y[:, 0, past] = 0
    y[:, :-1, future] = clips[:, 1:, future]
    y[:, -1, future] = 0
    y[:, :, second:] = clips[:, :, second:]
    return y.view(x.shape)


def forward_call(op, options, tensors):
    x, weight, bias, offset, mask, rois = map(tensors.get, ("x", "weight", "bias", "offset", "mask", "rois"))
    stride, padding, dilation, groups = map(options.get, ("stride", "padding", "dilation", "groups"))
    size, scale, samples = map(options.get, ("outputSize", "spatialScale", "samplingRatio"))
    extra = options.get("outputPadding", 0)
    return {
        "conv2d": lambda: functional.conv2d(x, weight, bias, stride, padding, dilation, groups),
        "conv2dTranspose": lambda: functional.conv_transpose2d(x, weight, bias, stride, padding, extra, groups, dilation),
        "deformableConv2d": lambda: ops.deform_conv2d(x, offset, weight, bias, stride, padding, dilation, mask),
        "roiPool": lambda: ops.roi_pool(x, rois, size, scale),
        "roiAlign": lambda: ops.roi_align(x, rois, size, scale, samples, aligned=True),
        "temporalShift": lambda: shift(x, options, reverse=False),
    }[op]


def fastest(*calls):
    """PyTorch's own choice of kernel is often not its best."""
    return min(calls, key=lambda call: min(time_calls(call, TRIAL_MS) + time_calls(call, 0)))


def has_other_paths(op, tensors):
    is_plain = op in ("conv2d", "conv2dTranspose")
    return is_plain and DEVICE.type == "cpu" and tensors["x"].dtype == torch.float32 and torch.backends.mkldnn.is_available()


def without_onednn(call):
    def run():
        torch.backends.mkldnn.enabled = False
        result = call()
        torch.backends.mkldnn.enabled = True
        return result

    return run


def window_of(options):
    pair = lambda value: value if isinstance(value, list) else [value, value]
    return [pair(options.get(name, 0)) for name in ("stride", "padding", "dilation", "outputPadding")]


def packed_call(op, options, tensors):
    """oneDNN on a weight that is reordered once, as in a model that torch.compile has frozen."""
    x, weight, bias = map(tensors.get, ("x", "weight", "bias"))
    stride, padding, dilation, extra = window_of(options)
    onednn = torch.ops.mkldnn
    if op == "conv2d":
        reorder, convolve, pads = onednn._reorder_convolution_weight, onednn._convolution_pointwise, [padding]
    else:
        reorder, convolve = onednn._reorder_convolution_transpose_weight, onednn._convolution_transpose_pointwise
        pads = [padding, extra]
    window = [*pads, stride, dilation, options["groups"]]
    packed = reorder(weight, *window, list(x.shape))
    order = torch.contiguous_format if x.is_contiguous() else torch.channels_last
    return lambda: convolve(x, packed, bias, *window, "none", [], "").contiguous(memory_format=order)


def best_forward(op, options, tensors, is_rewritten):
    with torch.inference_mode():
        if calls := calls_for(op, options, tensors):
            return fastest(*calls) if len(calls) > 1 else calls[0]
    eager = forward_call(op, options, tensors)
    if not has_other_paths(op, tensors):
        return eager
    with torch.inference_mode():
        packed = [] if is_rewritten else [packed_call(op, options, tensors)]
        return fastest(eager, without_onednn(eager), *packed)


def separate_gradients(op, options, tensors, names):
    """Each gradient by its own fastest kernel."""
    dy, x, weight = map(tensors.get, ("dy", "x", "weight"))
    stride, padding, dilation, extra = window_of(options)
    window = [stride, padding, dilation, op == "conv2dTranspose", extra, options["groups"]]

    def gradient(name):
        if name == "bias":
            return lambda: dy.sum((0, 2, 3))
        index = ("x", "weight").index(name)
        mask = [index == 0, index == 1, False]
        call = lambda: torch.ops.aten.convolution_backward(dy, x, weight, None, *window, mask)[index]
        return fastest(call, without_onednn(call))

    calls = [gradient(name) for name in names]
    return lambda: [call() for call in calls]


def best_backward(op, options, tensors, names):
    """The forward pass runs here, untimed."""
    dy = tensors["dy"]
    if op == "temporalShift":
        return lambda: [shift(dy, options, reverse=True)]
    leaves = [tensors[name].requires_grad_() for name in names]
    y = forward_call(op, options, tensors)()
    autograd = lambda: torch.autograd.grad(y, leaves, dy, retain_graph=True)
    if not has_other_paths(op, tensors):
        return autograd
    with torch.no_grad():
        return fastest(autograd, separate_gradients(op, options, tensors, names))


def to_torch(name, array, layout):
    tensor = torch.from_numpy(array).to(DEVICE)
    if layout == "NCHW" or tensor.dim() != 4 or name == "grid":
        return tensor.clone()  # PyTorch aligns its own memory to cache lines; NumPy does not.
    return (tensor if name == "weight" else tensor.permute(0, 3, 1, 2)).clone(memory_format=torch.channels_last)


def to_numpy(name, tensor, layout):
    is_channels_last = layout == "NHWC" and tensor.dim() == 4 and name != "weight"
    return (tensor.permute(0, 2, 3, 1) if is_channels_last else tensor).cpu().numpy()


def describe():
    if DEVICE.type == "cuda":
        where = f"{torch.cuda.get_device_name()}, cuDNN {torch.backends.cudnn.version()}, TF32 off"
    else:
        where = torch.backends.cpu.get_cpu_capability()
    return f"PyTorch {torch.__version__} ({where}), torchvision {torchvision.__version__}"


def load(key, job):
    op, options, layout = job["layer"]["op"], job["layer"]["options"], job["layout"]
    tensors = {name: to_torch(name, array, layout) for name, array in job["inputs"].items()}
    if job["pass"] == "forward":
        forward = best_forward(op, options, tensors, job["layer"].get("weights") == "rewritten")
        loaded[key] = (lambda: [forward()], ["y"], layout, torch.inference_mode)
    else:
        names = job["gradients"]
        loaded[key] = (best_backward(op, options, tensors, names), names, layout, torch.no_grad)


def results(key):
    call, names, layout, mode = loaded[key]
    with mode():
        return {name: to_numpy(name, tensor, layout) for name, tensor in zip(names, call())}


def time_calls(call, duration):
    def burst():
        for _ in range(BURST):
            call()
        synchronize()

    return [each / BURST for each in wire.time_calls(burst, duration)]


def time(key, duration):
    call, _, _, mode = loaded[key]
    with mode():
        return time_calls(call, duration)


def copy_rate():
    """GB/s read plus written."""
    source, target = (torch.ones(2**26, device=DEVICE) for _ in range(2))
    return 2 * source.nbytes / min(time_calls(lambda: target.copy_(source), 200)) / 1e6


def dispose(key):
    del loaded[key]


torch.set_num_threads(int(sys.argv[1]))
torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
gc.freeze()  # Keeps collections of the imported modules out of the timings.
wire.serve(describe, load, results, time, copy_rate, dispose)
