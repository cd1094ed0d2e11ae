"""The game that `.ci/frozen` freezes. It fails if a format does not work or a kernel has to be compiled."""

import logging
from pathlib import Path

import fastgen
from fastgen.formats.table import FORMATS

compiled = []
logging.getLogger("fastgen.compile").setLevel(logging.INFO)
logging.getLogger("fastgen.compile").addFilter(lambda record: compiled.append(record.getMessage()))

level = fastgen.Cave(120, 80, connect=True).generate(seed=7)
assert fastgen.metrics(level)["regions"] == 1
assert fastgen.smooth(level, rule="B3/S23", backend="numba") == fastgen.smooth(level, rule="B3/S23", backend="scipy")

for suffix, kind in FORMATS.items():
    path = Path(f"level{suffix}")
    fastgen.save(path, level)
    assert fastgen.load(path) == level if kind.read else path.stat().st_size

fastgen.warm(progress=False)
assert not compiled, compiled
print(f"The frozen game saves {', '.join(FORMATS)}, and compiles nothing")
