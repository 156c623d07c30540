"""Compiles the Cython modules; everything else is in pyproject.toml.

A source named `*_simd.pyx` is compiled once for each vector back end and precision, into
`<name>_<back end>_<float32|float64>`. SVMCORE_CHECKED=1 builds with bounds checks and sanitizers.
"""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("SVMCORE_CHECKED") == "1"
HEADER = Path("svmcore/_runtime/simd.h")

BACKEND_FLAGS = {"baseline": []}
if sysconfig.get_platform().endswith(("x86_64", "amd64")):
    BACKEND_FLAGS["avx2"] = ["-mavx2", "-mfma"]
    BACKEND_FLAGS["avx512"] = ["-mavx512f", "-mavx512dq", "-mavx512vl", "-mfma"]

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
COMPILE_FLAGS = ["-O1", "-g1", *SANITIZERS] if CHECKED else ["-O3", "-g0"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}


def extension(source, suffix="", flags=()):
    name = ".".join(source.with_suffix("").parts) + suffix
    generated = Path("build", "checked" if CHECKED else "generated", suffix.lstrip("_"))
    [module] = cythonize(
        Extension(name, [str(source)]),
        build_dir=str(generated),
        compiler_directives=DIRECTIVES,
        quiet=True,
    )
    # Set afterwards: cythonize would pile up the flags of all variants of one source.
    module.include_dirs, module.depends = [str(HEADER.parent)], [str(HEADER)]
    module.extra_compile_args, module.extra_link_args = [*COMPILE_FLAGS, *flags], SANITIZERS
    return module


def extensions():
    for source in sorted(Path("svmcore").rglob("*.pyx")):
        if not source.stem.endswith("_simd"):
            yield extension(source)
            continue
        for backend, flags in BACKEND_FLAGS.items():
            for bits in (32, 64):
                variant = [*flags, f"-DREAL_BITS={bits}", "-ffp-contract=fast"]
                yield extension(source, f"_{backend}_float{bits}", variant)


setup(ext_modules=list(extensions()), options={"build_ext": {"parallel": os.cpu_count()}})
