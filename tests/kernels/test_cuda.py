"""numba chooses between the simulator and a GPU as it loads, so each runs in a process of its own."""

import importlib.util
import os
import sys

import pytest

from tests.support import ROOT, mistake, run_python

needs_extra = pytest.mark.skipif(
    not importlib.util.find_spec("numba_cuda") and not os.environ.get("FASTGEN_NO_SKIPS"), reason="needs the cuda extra"
)
RUN_CASES = "import sys, pytest; sys.exit(pytest.main(['-q', '-x', 'tests/kernels/cuda_cases.py']))"


@needs_extra
def test_in_the_simulator():
    assert " passed" in run_python(RUN_CASES, ROOT, NUMBA_ENABLE_CUDASIM=1).stdout


@needs_extra
def test_on_a_gpu():
    if run_python("from numba import cuda; print(cuda.is_available())").stdout.strip() != "True":
        pytest.skip("needs a GPU")
    assert " passed" in run_python(RUN_CASES, ROOT).stdout


@needs_extra
def test_the_kernels_compile_for_sm_90_between_kernels_for_the_cpu(tmp_path):
    """They get the very types that real launches pass. The kernels before and after share helpers with them."""
    code = """
        from types import SimpleNamespace
        import numpy as np
        from numba import cuda, typeof
        from numba.cuda import dispatcher
        from fastgen import Cave, kernels
        from fastgen.kernels.automaton.noise import fill_words
        from fastgen.stages import Scatter

        class Compiling:
            def __init__(self, kernel):
                self.function = kernel.py_func
            def __getitem__(self, launch):
                return lambda *values: print(cuda.compile_ptx(self.function, tuple(map(typeof, values)), cc=(9, 0))[0])

        Cave(70, 9).generate(7, backend="numba")

        # Device functions ask the current GPU for its architecture.
        dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
        engine, cave = kernels.automaton.cuda, Cave(70, 9)
        cuda.to_device, cuda.device_array, cuda.synchronize = np.array, np.empty, lambda: None
        engine._run_tiles, engine._spread = Compiling(engine._run_tiles), Compiling(engine._spread)
        engine.isinstance = lambda *_: False  # these arrays stand in for the device's
        keys, fills = np.zeros(1, np.int64), fill_words([0.45])
        engine.grow(np.empty((1, 9, 70), np.uint8), cave.plan.world, keys, fills, cave.source.passes)
        engine.copy_into(np.empty((1, 9, 2), np.uint64), np.empty((1, 9, 2), np.uint64))

        assert len(cave.then(Scatter("torch", spacing=3)).generate(7).places["torch"])
    """
    ptx = run_python(code, NUMBA_CACHE_DIR=tmp_path).stdout
    assert ptx.count(".target sm_90") == ptx.count(".visible .entry") == 3
    assert ".extern .shared" in ptx
    assert ".f64" not in ptx  # what numba makes of a signed and an unsigned word together


@needs_extra
def test_without_a_gpu():
    code = "from tests.support import mistake; print(mistake('cave', '9x9', '--backend', 'cuda'))"
    assert "found no NVIDIA GPU" in run_python(code, ROOT, CUDA_VISIBLE_DEVICES="").stdout


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    assert 'pip install ".[cuda]"' in mistake("cave", "9x9", "--backend", "cuda")


def test_nothing_else_imports_it():
    code = "import sys, fastgen.cli; fastgen.Cave(9, 9).generate(backend='numba'); print(*sys.modules)"
    assert not {"numba.cuda", "fastgen.kernels.automaton.cuda"} & set(run_python(code).stdout.split())
