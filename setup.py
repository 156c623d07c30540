"""Compiles the Cython modules; everything else is in pyproject.toml.

A source named `*_simd.pyx` is compiled once for each vector back end and precision, into
`<name>_<back end>_<float32|float64>`. SVMCORE_CHECKED=1 builds with bounds checks and sanitizers.
"""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("SVMCORE_CHECKED") == "1"
HEADER = Path("svmcore/_runtime/simd.h")
FLOAT64_ONLY = {"loops_simd", "extremes_simd"}  # The linear solvers, and gradients.

BACKEND_FLAGS = {"baseline": []}
# On macOS the platform may say "universal2", and ARCHFLAGS then names the one being built.
if (os.environ.get("ARCHFLAGS") or sysconfig.get_platform()).endswith(("x86_64", "amd64")):
    BACKEND_FLAGS["avx2"] = ["-mavx2", "-mfma"]
    BACKEND_FLAGS["avx512"] = ["-mavx512f", "-mavx512dq", "-mavx512vl", "-mfma"]
    BACKEND_FLAGS["avx512vnni"] = [*BACKEND_FLAGS["avx512"], "-mavx512vnni"]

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


class BuildExtensions(build_ext):
    def build_extensions(self):
        if sys.platform == "win32":  # MSVC has no vector types; clang-cl does, and takes its place.
            self.compiler.initialize()
            self.compiler.cc = "clang-cl"
            for module in self.extensions:
                module.extra_compile_args = [f"/clang:{flag}" for flag in module.extra_compile_args]
        super().build_extensions()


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
    module.define_macros, module.py_limited_api = [("Py_LIMITED_API", "0x030B0000")], True
    return module


def extensions():
    for source in sorted(Path("svmcore").rglob("*.pyx")):
        if not source.stem.endswith("_simd"):
            yield extension(source)
            continue
        for backend, flags in BACKEND_FLAGS.items():
            for bits in (64,) if source.stem in FLOAT64_ONLY else (32, 64):
                variant = [*flags, f"-DREAL_BITS={bits}", "-ffp-contract=fast"]
                yield extension(source, f"_{backend}_float{bits}", variant)


setup(
    ext_modules=list(extensions()),
    cmdclass={"build_ext": BuildExtensions},
    options={"build_ext": {"parallel": os.cpu_count()}, "bdist_wheel": {"py_limited_api": "cp311"}},
)
