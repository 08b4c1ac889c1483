"""The part of OpenVINO's C API that the benchmark uses. conda-forge's build has no Python binding."""

import ctypes
import glob
import os
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy

# By their numbers in ov_element_type_e.
DTYPES = {1: "bool", 3: "float16", 4: "float32", 5: "float64", 7: "int8", 9: "int32", 10: "int64", 16: "uint8"}


class Shape(Structure):
    _fields_ = [("rank", c_int64), ("sizes", POINTER(c_int64))]


class PartialShape(Structure):
    _fields_ = [("least_rank", c_int64), ("most_rank", c_int64), ("sizes", c_void_p)]


class Version(Structure):
    _fields_ = [("build", c_char_p), ("description", c_char_p)]


def _open(name):
    return ctypes.CDLL(glob.glob(os.path.join(os.environ["BENCH_OPENVINO"], "lib", f"lib{name}.*"))[0])


_library = _open("openvino_c")
_library.ov_get_last_err_msg.restype = c_char_p


def _call(name, *arguments):
    if getattr(_library, f"ov_{name}")(*arguments) != 0:
        raise RuntimeError(_library.ov_get_last_err_msg().decode())


def _get(name, *arguments, kind=c_void_p, then=()):
    """Calls a function that gives its result through a pointer."""
    result = kind()
    _call(name, *arguments, byref(result), *then)
    return result


def _view(tensor):
    """The tensor's own memory."""
    shape = _get("tensor_get_shape", tensor, kind=Shape)
    sizes = shape.sizes[: shape.rank]
    _library.ov_shape_free(byref(shape))
    dtype = DTYPES[_get("tensor_get_element_type", tensor, kind=c_int).value]
    length = _get("tensor_get_byte_size", tensor, kind=c_size_t).value
    memory = (ctypes.c_char * length).from_address(_get("tensor_data", tensor).value) if length else b""
    return numpy.frombuffer(memory, dtype).reshape(sizes)


# The ONNX reader and the CPU plugin would otherwise load with the first model, and count towards its time and memory.
_core = _get("core_create")
_open("openvino_onnx_frontend")
_get("core_get_property", _core, b"CPU", b"FULL_DEVICE_NAME")


def version():
    return _get("get_openvino_version", kind=Version).build.decode().split("-")[0]


class Request:
    """An ONNX file, compiled for the shapes of `inputs`, which are copied in once."""

    def __init__(self, path, inputs, properties):
        model = _get("core_read_model", _core, path.encode(), None)
        for name, array in inputs.items():
            sizes = (c_int64 * array.ndim)(*array.shape)
            shape = _get("partial_shape_create_static", c_int64(array.ndim), sizes, kind=PartialShape)
            _call("model_reshape_input_by_name", model, name.encode(), shape)
        words = [str(word).encode() for pair in properties.items() for word in pair]
        self._compiled = _get("core_compile_model", _core, model, b"CPU", c_size_t(len(words)), then=words)
        _library.ov_model_free(model)
        self._request = _get("compiled_model_create_infer_request", self._compiled)
        for name, array in inputs.items():
            self.array(name)[...] = array

    def array(self, name):
        """An input or an output, in the request's memory."""
        tensor = _get("infer_request_get_tensor", self._request, name.encode())
        array = _view(tensor)
        _library.ov_tensor_free(tensor)
        return array

    def infer(self):
        _call("infer_request_infer", self._request)

    def free(self):
        _library.ov_infer_request_free(self._request)
        _library.ov_compiled_model_free(self._compiled)
