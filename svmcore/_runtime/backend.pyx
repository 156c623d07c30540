"""Chooses the vector back end, once, at import."""

import os
from importlib import import_module

from cpython.pycapsule cimport PyCapsule_GetPointer

from numpy._core._multiarray_umath import __cpu_features__

# NumPy's probe also confirms that the operating system saves the wide registers.
_NEEDED_FEATURES = {
    "baseline": [],
    "avx2": ["AVX2", "FMA3"],
    "avx512": ["AVX512F", "AVX512DQ", "AVX512VL"],
    "avx512vnni": ["AVX512F", "AVX512DQ", "AVX512VL", "AVX512VNNI"],
}

SUPPORTED = [
    name
    for name, needed in _NEEDED_FEATURES.items()
    if all(map(__cpu_features__.get, needed))
]
CHOSEN = os.environ.get("SVMCORE_SIMD") or SUPPORTED[len(SUPPORTED) - 1]

if CHOSEN not in SUPPORTED:
    cause = "this CPU lacks it" if CHOSEN in _NEEDED_FEATURES else "there is no such back end"
    raise ImportError(f"SVMCORE_SIMD={CHOSEN}, but {cause}. Choose from: {', '.join(SUPPORTED)}.")

cdef dict loaded = {}


cdef const void* routines(str module, Py_ssize_t itemsize) except NULL:
    key = module, itemsize
    if key not in loaded:
        loaded[key] = import_module(f"{module}_{CHOSEN}_float{8 * itemsize}").routines
    return PyCapsule_GetPointer(loaded[key], NULL)
