"""The package loads each part when it is first used."""

import importlib
import os
import pickle
import pydoc
from pathlib import Path

import pytest

import fastgen
from tests.support import run_python

ROOT = Path(fastgen.__file__).parent
LAZY_PACKAGES = [".".join(stub.parent.relative_to(ROOT.parent).parts) for stub in sorted(ROOT.rglob("__init__.pyi"))]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import fastgen", "numpy pydantic"),
        ("from fastgen import Map, metrics, shortest_path", "pydantic numba"),
        ("from fastgen import smooth", "fastgen.formats fastgen.recipes fastgen.stages.cull numba scipy"),
        ("from fastgen import Cave", "fastgen.formats fastgen.recipes.maze fastgen.stages.vaults numba scipy"),
    ],
)
def test_an_import_loads_only_what_it_needs(code, absent):
    loaded = run_python(f"{code}; import sys; print(*sys.modules)").stdout.split()
    assert "fastgen" in loaded
    assert not set(absent.split()) & set(loaded)


@pytest.mark.parametrize("name", LAZY_PACKAGES)
def test_every_export_can_be_completed_and_found(name):
    package = importlib.import_module(name)
    assert dir(package) == package.__all__
    assert all(hasattr(package, export) for export in package.__all__)
    assert not hasattr(package, "nothing_of_the_kind")


def test_help_lists_the_exports():
    text = pydoc.plain(pydoc.render_doc(fastgen))
    assert "class Cave(" in text
    assert "shortest_path(" in text


def test_a_new_process_reads_a_pickle():
    recipe = fastgen.Cave(9, 9).then(fastgen.stages.Widen(2))
    assert run_python(f"import pickle; print(pickle.loads({pickle.dumps(recipe)!r}))").stdout == f"{recipe}\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.parametrize("moment", ["numpy.lib", "pydantic", "fastgen.core.threads", "fastgen.stages.cull"])
def test_a_fork_waits_for_an_export_that_another_thread_is_importing(moment):
    printed = run_python(f"""
        import os, signal, sys, threading, time, fastgen

        def pause(event, details):
            if event == "import" and details[0] == {moment!r}:
                reached.set()
                time.sleep(0.1)

        reached = threading.Event()
        sys.addaudithook(pause)
        threading.Thread(target=lambda: fastgen.Cave).start()
        assert reached.wait(60)
        if not os.fork():
            signal.alarm(60)
            print(fastgen.Cave(9, 9).generate(7, backend="scipy").width, flush=True)
            os._exit(0)
        os.wait()
    """).stdout
    assert printed == "9\n"


def test_threads_may_be_the_first_to_use_each_part():
    printed = run_python("""
        import sys, fastgen
        from concurrent.futures import ThreadPoolExecutor

        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(len(fastgen.__all__)) as threads:
            print(len(list(threads.map(lambda name: getattr(fastgen, name), fastgen.__all__))))
    """).stdout
    assert int(printed) == len(fastgen.__all__)
