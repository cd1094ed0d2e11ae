"""The line that tells someone why a first call is slow."""

from tests.support import run_python

TWO_KERNELS = """
import fastgen
fastgen.random_walk_corridor((0, 0), 3, seed=7)
fastgen.unity.SystemRandom(0).next()
"""
ONE_KERNEL = "import fastgen; fastgen.random_walk_corridor((0, 0), 3, seed=7)"


def test_only_the_process_that_compiles_says_so_and_in_one_line(tmp_path):
    first, second = (run_python(TWO_KERNELS, NUMBA_CACHE_DIR=tmp_path).stderr for _ in range(2))
    (line,) = first.splitlines()
    assert all(words in line for words in ("compiling", "once", "`fastgen warm`"))
    assert not second


def test_logging_can_silence_it(tmp_path):
    silence = "import logging; logging.getLogger('fastgen').setLevel(logging.ERROR)"
    assert not run_python(f"{silence}; {ONE_KERNEL}", NUMBA_CACHE_DIR=tmp_path).stderr


def test_it_does_not_say_once_if_nothing_can_be_saved(tmp_path):
    # The package's own cache may hold the kernel already, and then nothing would be compiled.
    forbid = "from fastgen.kernels import cache; cache.is_writable = cache.is_intact = lambda folder: False"
    (line,) = run_python(f"{forbid}; {ONE_KERNEL}", NUMBA_CACHE_DIR=tmp_path).stderr.splitlines()
    assert "once" not in line
    assert "NUMBA_CACHE_DIR" in line


def test_a_worker_of_warm_keeps_quiet(tmp_path):
    serve = """
        import io, sys
        from fastgen.jobs import warming

        sys.stdin = io.StringIO(str(len(warming.JOBS) - 1))
        warming._serve()
    """
    finished = run_python(serve, NUMBA_CACHE_DIR=tmp_path)
    assert (finished.stdout, finished.stderr) == ("done\n", "")
    assert list(tmp_path.rglob("*.nbc"))
