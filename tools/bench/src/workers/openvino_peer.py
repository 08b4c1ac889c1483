"""Runs layers and whole models on OpenVINO."""

import sys
import tempfile
from time import perf_counter

from openvino_api import Request, version
from wire import serve, time_calls

PROPERTIES = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": sys.argv[1]}
loaded = {}
last_load = {}


def memory(field):
    with open("/proc/self/status") as status:
        return next(1024 * int(line.split()[1]) for line in status if line.startswith(field))


def describe():
    return f"OpenVINO {version()}"


def run(request, outputs):
    request.infer()
    return {name: request.array(name).copy() for name in outputs}


def load_layer(model, feeds):
    """Its result stays in the request while it is timed, as ours stays on the device."""
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        model.tofile(file.name)
        request = Request(file.name, feeds, PROPERTIES)
    return request, ["y"], request.infer


def load_model(path, inputs, outputs):
    """As serve-model.ts: loading includes the first run, and each run gives new arrays."""
    last_load["resident"] = memory("VmRSS")
    start = perf_counter()
    request = Request(path, inputs, PROPERTIES)
    run(request, outputs)
    last_load["milliseconds"] = (perf_counter() - start) * 1000
    return request, outputs, lambda: run(request, outputs)


def load(key, job):
    loaded[key] = load_model(job["path"], job["inputs"], job["outputs"]) if "path" in job else load_layer(**job)


def usage():
    return {"loadMilliseconds": last_load["milliseconds"], "peakBytes": memory("VmHWM") - last_load["resident"]}


def results(key):
    request, outputs, _ = loaded[key]
    return run(request, outputs)


def time(key, duration):
    _, _, call = loaded[key]
    return time_calls(call, duration)


def dispose(key):
    request, _, _ = loaded.pop(key)
    request.free()


serve(describe, load, usage, results, time, dispose)
