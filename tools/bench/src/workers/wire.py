"""Answers commands on stdin, one line of JSON each, in the format of wire.ts."""

import json
import os
import sys
import uuid
from time import perf_counter

import numpy


def _read_tensor(value):
    if "file" not in value:
        return value
    array = numpy.fromfile(value["file"], value["dtype"]).reshape(value["shape"])
    os.remove(value["file"])
    return array


def _write_tensor(array):
    file = os.path.join(os.environ["BENCH_EXCHANGE"], uuid.uuid4().hex)
    numpy.ascontiguousarray(array).tofile(file)
    return {"file": file, "shape": array.shape, "dtype": array.dtype.name}


def time_calls(call, duration):
    """As timeCalls in timing.ts."""
    times = []
    end = perf_counter() + duration / 1000
    while not times or perf_counter() < end:
        start = perf_counter()
        call()
        times.append((perf_counter() - start) * 1000)
    return times[1:] or times


def serve(*commands):
    by_name = {command.__name__: command for command in commands}
    for line in sys.stdin:
        name, *arguments = json.loads(line, object_hook=_read_tensor)
        try:
            reply = {"value": by_name[name](*arguments)}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply, default=_write_tensor), flush=True)
