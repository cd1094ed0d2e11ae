"""Whatever else happens while numba is imported or a kernel is compiled, later calls work."""

import sys

import pytest

from tests.kernels.processes import COMPILED, FUTURE_NUMBA, finish, run, start

# Each makes `meanwhile()` run once, in the middle of the first call.
WHILE_IMPORTING = """
class Finder:
    def find_spec(self, name, *_):
        if name == "numba.core.dispatcher":
            sys.meta_path.remove(self)
            meanwhile()
sys.meta_path.insert(0, Finder())
"""
WHILE_COMPILING = WHILE_IMPORTING.replace("numba.core.dispatcher", "numba.np.linalg")
at_each_moment = pytest.mark.parametrize("moment", [WHILE_IMPORTING, WHILE_COMPILING], ids=["importing", "compiling"])


@pytest.mark.parametrize("numba", [{}, FUTURE_NUMBA], ids=["this numba", "a later numba"])
def test_processes_that_start_together_compile_a_kernel_once(tmp_path, numba):
    processes = [start(NUMBA_CACHE_DIR=tmp_path, **numba) for _ in range(3)]
    assert sorted(map(finish, processes)) == ["", "", COMPILED]


def test_a_process_that_is_killed_while_it_compiles_blocks_no_other(tmp_path):
    stalling = "import time; log.handlers[0].flush = lambda: (sys.stdout.flush(), time.sleep(999)); call()"
    with start(stalling, NUMBA_CACHE_DIR=tmp_path) as first:
        try:
            assert first.stdout.readline() == COMPILED
            code = "import locket; usual = locket.lock_file\n"
            code += "locket.lock_file = lambda *a, **k: (print('waiting', flush=True), usual(*a, **k))[1]; call()"
            second = start(code, NUMBA_CACHE_DIR=tmp_path)
            assert second.stdout.readline() == "waiting\n"
        finally:
            first.kill()
    assert finish(second) == COMPILED


@at_each_moment
def test_ctrl_c_breaks_no_later_call(tmp_path, moment):
    code = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
meanwhile = lambda: signal.raise_signal(signal.SIGINT)
try:
    call()
except KeyboardInterrupt:
    print("interrupted")
call()
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""
    assert sorted(run(moment + code, NUMBA_CACHE_DIR=tmp_path).splitlines(True)) == [COMPILED, "interrupted\n"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@at_each_moment
def test_a_child_that_is_forked_meanwhile_does_not_hang(tmp_path, moment):
    code = """
import os, signal, threading, time, warnings
warnings.simplefilter("ignore", DeprecationWarning)
begun = threading.Event()
meanwhile = lambda: (begun.set(), time.sleep(0.2))
threading.Thread(target=call).start()
begun.wait()
if not os.fork():
    signal.alarm(120)
    call()
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert run(moment + code, NUMBA_CACHE_DIR=tmp_path) == COMPILED


def test_a_first_call_imports_nothing_while_a_fork_could_happen():
    """The child would wait for good for the lock of a module that is half imported."""
    code = """
        from fastgen.core.threads import no_fork
        from fastgen import random_walk_corridor, reference  # Exports have a guard of their own.
        log.handlers.clear()
        sys.addaudithook(lambda event, details: event == "import" and not no_fork._is_owned() and print(details[0]))
        call()
    """
    assert run(code) == ""


def test_kernels_compile_though_numba_is_disabled_for_the_users_own(tmp_path):
    code = "call(); import numba; assert numba.njit(call) is call"
    assert run(code, NUMBA_CACHE_DIR=tmp_path, NUMBA_DISABLE_JIT=1) == COMPILED


def test_a_kernel_that_another_calls_is_loaded_from_the_cache(tmp_path):
    source = "from fastgen.kernels.jit import kernel\n@kernel\ndef inner(x): return x + 1\n"
    (tmp_path / "own.py").write_text(source + "@kernel\ndef outer(x): return 2 * inner(x)")
    printed = [
        run(f"import own; print(own.{name}(1))", tmp_path, NUMBA_CACHE_DIR=tmp_path) for name in ("inner", "outer")
    ]
    assert printed == ["compiling inner\n2\n", "compiling outer\n4\n"]


def test_a_users_own_kernels_compile_and_are_cached_as_usual_after_ours(tmp_path):
    """They link the pieces of numba that were first compiled for one of ours."""
    (tmp_path / "own.py").write_text(
        "import numba, numpy as np\n@numba.njit(cache=True)\n"
        "def fill(count): return np.zeros(max(count, 2), np.int64) + np.empty(count, np.int32).size"
    )
    code = """
        import gc
        usual = gc.get_threshold()
        fastgen.floor_regions([[0]])
        import own
        print(own.fill(3).tolist(), gc.isenabled() and gc.get_threshold() == usual)
    """
    assert run(code, tmp_path, NUMBA_CACHE_DIR=tmp_path).endswith("\n[3, 3, 3] True\n")
    assert len(list(tmp_path.glob("*/own.fill*.nbc"))) == 1
