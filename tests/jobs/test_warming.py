"""After `warm`, nothing is compiled."""

import ast
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fastgen
from fastgen.core.threads import thread_count
from fastgen.jobs import warming
from fastgen.kernels import cache
from tests.examples import examples
from tests.kernels.processes import OBEYING_PERMISSIONS, flip_a_bit, make_read_only
from tests.kernels.sources import KERNELS, decorated_with, reached_from
from tests.support import ROOT, mistake, posix_only, run_python

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```" in page.read_text("utf-8")]
CHEAP_KERNELS = [
    cache.folder_name("fastgen.kernels.dungeons.walks", "corridor"),
    cache.folder_name("fastgen.kernels.regions.tally", "count_walls"),
]


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    """A cache of just what `warm` loads. The usual one also holds whatever other tests have compiled."""
    fastgen.warm(progress=False)
    printed = run_python("from fastgen.jobs import warming; warming._missing_here()", NUMBA_DEBUG_CACHE=1).stdout
    folder = tmp_path_factory.mktemp("warmed")
    for file in map(Path, map(ast.literal_eval, re.findall(r"loaded from (.*)", printed))):
        (copy := folder.joinpath(*file.parts[-3:])).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
        cache.seal(copy.parent)
    return folder


def new_log(tmp_path_factory):
    (log := tmp_path_factory.mktemp("log") / "compiled.txt").touch()
    return log


def spying(log):
    """The variables that make new processes name what they compile in the file `log`."""
    folders = filter(None, [str(ROOT / "tests/kernels/spy"), os.environ.get("PYTHONPATH")])
    return {"FASTGEN_COMPILE_LOG": str(log), "PYTHONPATH": os.pathsep.join(folders)}


@pytest.fixture
def nearly_warm(warmed, tmp_path, monkeypatch):
    folder = shutil.copytree(warmed, tmp_path / "cache", ignore=shutil.ignore_patterns(*CHEAP_KERNELS))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder))
    return folder


def test_every_kernel_is_compiled(warmed):
    kernels = decorated_with(KERNELS)
    names = {kernel: cache.folder_name(*kernel) for kernel in kernels}
    assert len(set(names.values())) == len(kernels)
    loaded = {kernel for kernel in kernels if any(warmed.glob(f"*/{names[kernel]}/*.nbc"))}
    missing = kernels - loaded - reached_from(loaded)  # A kernel that only others call is part of their code.
    assert loaded
    assert not missing, f"add a job that calls {sorted(missing)} to JOBS in jobs/warming.py"


@pytest.fixture(scope="module")
def page_runs(request, warmed, tmp_path_factory):
    """A future for each page whose test was selected. The pages run side by side, each in a folder of its own."""

    def run(page, folder, log):
        command = [sys.executable, ROOT / "tests/examples.py", page]
        environment = os.environ | spying(log) | {"NUMBA_CACHE_DIR": str(warmed)}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return log.read_text()

    pages = [item.callspec.params["page"] for item in request.session.items if "page_runs" in item.fixturenames]
    with ThreadPoolExecutor(min(thread_count(None), 4)) as pool:
        yield {
            page: pool.submit(run, page, tmp_path_factory.mktemp("page"), new_log(tmp_path_factory)) for page in pages
        }
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_examples_run_and_compile_nothing(page, page_runs):
    if not examples(page):
        pytest.skip("needs a GPU")
    assert page_runs[page].result() == "", "add a job with the same types to JOBS in jobs/warming.py"


def test_a_script_with_no_main_guard_compiles_what_is_missing_or_damaged_and_runs_once(warmed, tmp_path_factory):
    damaged, missing = CHEAP_KERNELS
    scratch, log = tmp_path_factory.mktemp("script"), new_log(tmp_path_factory)
    folder = shutil.copytree(warmed, scratch / "cache", ignore=shutil.ignore_patterns(missing))
    flip_a_bit(next(folder.glob(f"*/{damaged}/*.nbc")))
    (script := scratch / "script.py").write_text("import fastgen; print('once'); fastgen.warm(processes=2)")
    environment = os.environ | spying(log) | {"NUMBA_CACHE_DIR": str(folder)}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "once\n"
    assert "2/2" in done.stderr
    assert sorted(log.read_text().splitlines()) == ["compiling corridor", "compiling count_walls"]
    assert all(any(folder.glob(f"*/{kernel}/*.nbc")) for kernel in CHEAP_KERNELS)


def test_the_cache_is_the_one_that_the_variables_name_now(nearly_warm, tmp_path):
    code = f"""
        import os, fastgen
        fastgen.random_walk_corridor((0, 0), 3, seed=7)
        os.environ["NUMBA_CACHE_DIR"] = {str(nearly_warm)!r}
        del os.environ["NUMBA_SLP_VECTORIZE"]
        fastgen.warm()
    """
    run_python(code, NUMBA_CACHE_DIR=tmp_path / "earlier", NUMBA_SLP_VECTORIZE=1)
    assert all(any(nearly_warm.glob(f"*/{kernel}/*.nbc")) for kernel in CHEAP_KERNELS)


@posix_only
def test_a_cache_that_cannot_take_what_is_missing_is_refused(nearly_warm, tmp_path):
    make_read_only(nearly_warm)
    # Under this setting, the usual folders cannot have the missing kernels either.
    command = [*OBEYING_PERMISSIONS, sys.executable, "-m", "fastgen", "warm"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_OPT": "1"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"NUMBA_CACHE_DIR={nearly_warm}" in done.stderr


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(ChildProcessError, match="ended with status 1"):
        list(warming._run_in_workers([len(warming.JOBS)] * 3, 1))


def test_a_bad_count_of_processes_is_refused():
    assert "processes=0" in mistake("warm", "--processes", 0)
