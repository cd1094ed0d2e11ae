"""PyInstaller runs this while it builds a program that imports fastgen."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

_WARM = """
import fastgen
from fastgen.kernels import cache

fastgen.warm()
print(cache.FOLDER_NAME)
"""


def _compiled_kernels() -> Path:
    """A folder of code for any CPU of this family. It is kept for the next build."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or "build/fastgen-kernels").absolute()
    settings = {"NUMBA_CACHE_DIR": str(cache), "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    environment = os.environ | settings | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-P", "-c", _WARM], env=environment, text=True)
    return cache / printed.split()[-1]


# Most modules and the extras are imported by name, which PyInstaller cannot see. A GPU needs more than it can collect.
excludedimports = ["fastgen.kernels.automaton.cuda"]
_NOT_IMPORTED_BY_NAME = ("fastgen.__main__", "fastgen.cli", "fastgen.freezing", "fastgen.viewer", *excludedimports)
hiddenimports = [
    *collect_submodules("fastgen", lambda name: not name.startswith(_NOT_IMPORTED_BY_NAME)),
    *filter(find_spec, ["numcodecs", "zarr"]),
    "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
]

_kernels = _compiled_kernels()
datas = [
    (str(_kernels), f"fastgen-kernels/{_kernels.name}"),
    # The fingerprint is taken from the source, and the packages' exports from their stubs.
    *collect_data_files("fastgen", include_py_files=True, includes=["**/*.py", "**/*.pyi"]),
]
