"""Builds the compiled core. Everything else is declared in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# SEMKERN_CHECKED=1 builds with bounds checks and AddressSanitizer: see docs/architecture.md.
CHECKED = os.environ.get("SEMKERN_CHECKED") == "1"
SANITIZE = ["-fsanitize=address", "-g"] if CHECKED else []
# With ipa-cp, GCC clones a function for a constant argument, and leaves the clone out of the
# variants that _dispatch.h compiles for each instruction set.
OPTIMIZE = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=fast", "-fno-ipa-cp"]

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=["semkern/core"],
        depends=["semkern/core/_dispatch.h"],
        extra_compile_args=OPTIMIZE + SANITIZE,
        extra_link_args=SANITIZE,
    )
    for source in sorted(Path("semkern").rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "show_performance_hints": False,
}
setup(
    ext_modules=cythonize(
        extensions,
        compiler_directives=directives,
        build_dir="build/checked" if CHECKED else "build/cython",
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
