"""PyTorch's side of training/resnet.ts, with its fused optimizers."""

import gc
import sys

import torch
import torchvision
import wire

OPTIMIZERS = {
    "SGD": lambda parameters: torch.optim.SGD(parameters, lr=1e-3, momentum=0.9, weight_decay=1e-4, fused=True),
    "AdamW": lambda parameters: torch.optim.AdamW(parameters, lr=1e-5, fused=True),
}
FORMATS = {"NCHW": torch.contiguous_format, "NHWC": torch.channels_last}

steps = {}


def describe():
    return f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()})"


def load(key, job):
    model = torchvision.models.resnet18()
    for name, parameter in model.named_parameters():
        parameter.data = torch.from_numpy(job["parameters"][name])
    model.to(memory_format=FORMATS[job["layout"]])
    x = torch.from_numpy(job["batch"]["x"]).contiguous(memory_format=FORMATS[job["layout"]])
    labels = torch.from_numpy(job["batch"]["labels"])
    optimizer = OPTIMIZERS[job["optimizer"]](model.parameters())

    def step():
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        optimizer.step()
        return loss.detach().numpy()

    steps[key] = step


def results(key):
    return {"the first loss": steps[key](), "the second loss": steps[key]()}


def time(key, duration):
    return wire.time_calls(steps[key], duration)


def dispose(key):
    del steps[key]


torch.set_num_threads(int(sys.argv[1]))
gc.freeze()  # Keeps collections of the imported modules out of the timings.
wire.serve(describe, load, results, time, dispose)
