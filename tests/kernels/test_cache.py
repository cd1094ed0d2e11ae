"""Compiled code is used wherever it is right and safe, and nowhere else."""

import os
import shutil
from pathlib import Path

import pytest

from fastgen.core import sources
from fastgen.kernels import cache, jit
from tests.kernels.processes import (
    COMPILED,
    FUTURE_NUMBA,
    OBEYING_PERMISSIONS,
    flip_a_bit,
    install_in,
    make_read_only,
    run,
)
from tests.kernels.sources import COMPILING, KERNELS, PACKAGE, decorated_with, file_of, reached_from
from tests.support import posix_only, run_python

IS_CACHED = "from fastgen.kernels import jit; print(jit.runs_without_compiling(call))"
GENERIC = {"NUMBA_CPU_NAME": "generic"}
ANOTHER_CPU = """
from llvmlite import binding
binding.get_host_cpu_name = lambda: "another"
binding.get_host_cpu_features = binding.FeatureMap
"""


def is_cached(before="", **options):
    return run(f"{before}\n{IS_CACHED}", **options) == "True\n"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """One kernel is compiled for this numba and for a later one."""
    folder = tmp_path_factory.mktemp("cache")
    for numba in ({}, FUTURE_NUMBA):
        assert run(NUMBA_CACHE_DIR=folder, **GENERIC, **numba) == COMPILED
    return folder


@pytest.fixture
def shipped(originals, tmp_path):
    """The settings for a copy of that cache, with new time stamps."""
    return {"NUMBA_CACHE_DIR": shutil.copytree(originals, tmp_path / "cache", copy_function=shutil.copy), **GENERIC}


@pytest.fixture(params=[{}, FUTURE_NUMBA], ids=["this numba", "a later numba"])
def numba(request):
    return request.param


def test_a_cache_and_its_install_can_be_moved_and_read_only(shipped, numba, tmp_path):
    installed = install_in(tmp_path)
    make_read_only(tmp_path)
    printed = run("call(); print(fastgen.__file__)", tmp_path, OBEYING_PERMISSIONS, **shipped, **numba)
    assert printed == f"{installed / '__init__.py'}\n"


def test_a_generic_cache_serves_another_cpu(shipped):
    assert is_cached(ANOTHER_CPU, **shipped)


def test_the_fingerprint_tells_apart_all_that_changes_machine_code(monkeypatch):
    for name in ("CPU_NAME", "CPU_FEATURES", "BOUNDSCHECK"):
        monkeypatch.setattr(f"numba.config.{name}", None)
    seen = [cache._fingerprint()]
    for name, value in {
        "llvmlite.binding.get_host_cpu_name": lambda: "another",
        "llvmlite.binding.get_host_cpu_features": lambda: cache.binding.FeatureMap(another=True),
        "llvmlite.binding.get_process_triple": lambda: "another-unknown-linux-gnu",
        "llvmlite.__version__": "9",
        "numba.__version__": "9",
        "numba.config.CPU_NAME": "generic",
        "numba.config.CPU_FEATURES": "",
        "numba.config.BOUNDSCHECK": 1,
        "numba.config.OPT": 0,
        "fastgen.kernels.cache.EXTENSION_SUFFIXES": [".cp399-win_amd64.pyd"],
    }.items():
        monkeypatch.setattr(name, value)
        seen.append(cache._fingerprint())
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize(("file", "is_kept"), [("core/random_streams.py", False), ("core/checks.py", True)])
def test_only_source_that_is_compiled_outdates_a_cache(shipped, tmp_path, file, is_kept):
    with (install_in(tmp_path) / file).open("a") as source:
        source.write("# An upgrade.\n")
    assert is_cached(cwd=tmp_path, **shipped) == is_kept


def test_the_fingerprint_covers_every_file_that_compiled_code_draws_on():
    used = {file_of(module) for module, _ in reached_from(decorated_with(COMPILING))}
    covered = set(map(Path, sources.FILES))
    assert PACKAGE / "core" / "random_streams.py" in used
    assert not used - covered, "add these to PATTERNS in core/sources.py"


# Each changes a file that a process has imported, or is about to.
UPGRADES = {
    "before numba": "import fastgen.core.random_streams; upgrade('core/random_streams.py')",
    "before the kernel": "import fastgen.kernels.jit; upgrade('kernels/dungeons/walks.py')",
    "undone": """
import fastgen.kernels.jit
old = upgrade('kernels/dungeons/walks.py')
import fastgen.kernels.dungeons.walks
Path('fastgen/kernels/dungeons/walks.py').write_bytes(old)""",
}
UPGRADING = """
from pathlib import Path
def upgrade(name):
    old = (file := Path("fastgen", name)).read_bytes()
    file.write_bytes(old + b"# An upgrade.")
    return old
"""


@pytest.mark.parametrize("upgrade", UPGRADES.values(), ids=UPGRADES)
def test_a_process_whose_source_has_changed_neither_loads_nor_saves(shipped, tmp_path, upgrade):
    install_in(tmp_path)
    before = set(tmp_path.rglob("*.nb[ic]"))
    assert run(f"{UPGRADING}{upgrade}\ncall()", tmp_path, **shipped) == COMPILED
    assert set(tmp_path.rglob("*.nb[ic]")) == before


@pytest.mark.parametrize("change", ["upgrade('kernels/hashing.py')", "os.environ['NUMBA_OPT'] = '1'"])
def test_code_is_not_saved_after_a_change_just_before_it_is_compiled(tmp_path, change):
    install_in(tmp_path)
    code = f"{UPGRADING}import os, fastgen.kernels.dungeons.walks; {change}; call()"
    assert run(code, tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache") == COMPILED
    assert not list(tmp_path.rglob("*.nb[ic]"))


@pytest.mark.parametrize("module", ["fastgen.core.geometry", "fastgen.kernels.hashing"])
def test_the_source_is_stamped_first_however_little_the_package_imports(tmp_path, module):
    (install_in(tmp_path) / "__init__.py").write_text("")
    code = f"import sys, {module}; print(*sys.modules)"
    finished = run_python(code, tmp_path).stdout.split()
    assert finished.index("fastgen.core.sources") < finished.index(module)


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_anew(shipped, numba, damaged):
    for file in shipped["NUMBA_CACHE_DIR"].rglob(damaged):
        flip_a_bit(file)
    assert run(**shipped, **numba) == COMPILED
    assert is_cached(**shipped, **numba)


@posix_only
def test_a_damaged_cache_that_is_read_only_is_passed_over(shipped, numba, tmp_path):
    for file in shipped["NUMBA_CACHE_DIR"].rglob("*.nbc"):
        flip_a_bit(file)
    make_read_only(shipped["NUMBA_CACHE_DIR"])
    install_in(tmp_path)
    assert run(cwd=tmp_path, launcher=OBEYING_PERMISSIONS, **shipped, **numba) == COMPILED


def test_the_checksum_covers_every_byte_and_name(tmp_path):
    (folder := tmp_path / "kernel").mkdir()
    files = [folder / name for name in ("a.nbi", "a.1.nbc", "a.2.nbc")]
    for file in files:
        file.write_text(file.name)
    assert not cache.is_intact(folder)
    cache.seal(folder)
    for file in folder.iterdir():
        sound = file.read_bytes()
        for place, byte in enumerate(sound):
            file.write_bytes(sound[:place] + bytes([byte ^ 1]) + sound[place + 1 :])
            assert not cache.is_intact(folder)
        file.write_bytes(sound)
    assert cache.is_intact(folder)
    assert not cache.is_intact(shutil.copytree(folder, tmp_path / "another"))
    files[2].rename(folder / "a.3.nbc")
    assert not cache.is_intact(folder)


def test_code_for_this_cpu_never_passes_for_generic(tmp_path, numba, monkeypatch):
    monkeypatch.delenv("NUMBA_CPU_NAME", raising=False)
    code = "import os, numba; numba.njit(lambda: 0)(); os.environ['NUMBA_CPU_NAME'] = 'generic'; "
    assert run(code + "numba.njit(lambda: 1)(); call()", NUMBA_CACHE_DIR=tmp_path, **numba) == COMPILED
    assert not is_cached(NUMBA_CACHE_DIR=tmp_path, **GENERIC, **numba)


def test_the_variables_may_be_set_after_numba_is_imported(shipped, monkeypatch):
    monkeypatch.delenv("NUMBA_CPU_NAME", raising=False)
    variables = {name: str(value) for name, value in shipped.items()}
    assert is_cached(f"import os, numba; os.environ.update({variables})", NUMBA_CACHE_DIR="")


def test_only_the_variable_names_a_cache(shipped, tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    install_in(tmp_path)
    (tmp_path / ".numba_config.yaml").write_text(f"cache_dir: {shipped['NUMBA_CACHE_DIR']}")
    # numba reads that file with PyYAML, and this stands in for it.
    (tmp_path / "yaml.py").write_text("def safe_load(file): return dict([file.read().split(': ')])")
    assert not is_cached("import numba; assert numba.config.CACHE_DIR", cwd=tmp_path, **GENERIC)


def test_paths_fit_on_windows_under_the_stores_python(originals):
    place = (
        r"C:\Users\firstname\AppData\Local\Packages\PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0"
        r"\LocalCache\local-packages\Python313\site-packages\fastgen\kernels\__pycache__"
    )
    longest_module = max((module.rpartition(".")[2] for module, _ in decorated_with(KERNELS)), key=len)
    for file in originals.glob("*/*/*.nbc"):
        draft = f"{file.name.replace('walks', longest_module)}.tmp.0123456789abcdef"
        assert len(draft) <= cache.LONGEST_FILE_NAME
        assert len(f"{place}/{file.parent.relative_to(originals)}/") + cache.LONGEST_FILE_NAME < 260


@posix_only
def test_a_folder_that_only_seems_writable_is_passed_over(tmp_path):
    """Windows calls every folder writable."""
    installed = install_in(tmp_path)
    settings = {"cwd": tmp_path, "launcher": OBEYING_PERMISSIONS, "NUMBA_CACHE_DIR": tmp_path / "cache"}
    assert not is_cached(**settings)  # This makes the folders.
    make_read_only(tmp_path / "cache")
    assert run("import os; os.access = lambda *_, **__: True; call()", **settings) == COMPILED
    assert list(installed.rglob("*.nbc"))


@posix_only
def test_a_full_disk_stops_nothing(tmp_path):
    code = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); call()"
    assert run(code, NUMBA_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1) == COMPILED


@posix_only
def test_an_install_with_nowhere_to_write(tmp_path):
    install_in(tmp_path)
    make_read_only(tmp_path)
    nowhere = {"HOME": tmp_path, "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": ""}
    assert run(cwd=tmp_path, launcher=OBEYING_PERMISSIONS, **nowhere) == COMPILED
    assert not list(tmp_path.rglob("*.nbi"))


@posix_only
@pytest.mark.parametrize("place", ["fastgen/kernels/__pycache__", "home/fastgen"])
def test_code_is_never_loaded_from_a_folder_that_others_can_write_to(originals, tmp_path, place):
    installed = install_in(tmp_path)
    if place.startswith("home"):
        (installed / "kernels" / "__pycache__").touch()  # A file in the way stops even root.
    (tmp_path / "home").mkdir(0o755)
    picked = shutil.copytree(originals, tmp_path / place)
    settings = {"cwd": tmp_path, "XDG_CACHE_HOME": tmp_path / "home", "NUMBA_CACHE_DIR": "", **GENERIC}
    assert is_cached(**settings)
    picked.chmod(0o777)
    assert not is_cached(**settings)


@posix_only
def test_which_folders_are_private(tmp_path):
    (folder := tmp_path / "outer" / "inner").mkdir(parents=True)

    def is_private(outer, inner):
        folder.parent.chmod(outer)
        folder.chmod(inner)
        return cache._is_private(folder)

    assert is_private(0o755, 0o755)
    assert is_private(0o1777, 0o755)
    assert not is_private(0o777, 0o755)
    assert not is_private(0o755, 0o1777)
    if os.geteuid() == 0:
        os.chown(folder, 0, 54321)
        assert not is_private(0o755, 0o775)
        os.chown(folder, 54321, 0)
        assert not is_private(0o755, 0o755)


@posix_only
def test_no_umask_lets_others_change_what_is_saved(tmp_path):
    run("import os; os.umask(0); call()", NUMBA_CACHE_DIR=tmp_path / "cache")
    (code,) = tmp_path.rglob("*.nbc")
    assert not [path for path in (code, *code.parents[:3]) if path.stat().st_mode & 0o022]


@pytest.mark.skipif(not jit.TAKES_SHORTCUTS, reason="this numba runs as it comes")
def test_cached_kernels_load_without_numbas_compiler(shipped):
    assert run("call(); print('numba.np.linalg' in sys.modules)", **shipped) == "False\n"


@pytest.mark.skipif(not jit.TAKES_SHORTCUTS, reason="this numba runs as it comes")
def test_one_version_of_a_kernel_is_never_taken_for_another(tmp_path):
    (tmp_path / "own.py").write_text("from fastgen.kernels.jit import kernel\n@kernel\ndef twice(x): return x + x")
    code = "import own; print(own.twice(1), own.twice(0.25))"
    assert run_python(code, tmp_path, NUMBA_CACHE_DIR=tmp_path).stdout == "2 0.5\n"
    first, second = tmp_path.rglob("*.nbc")
    first.rename(tmp_path / "first")
    second.rename(first)
    (tmp_path / "first").rename(second)
    cache.seal(second.parent)  # Processes that cannot lock each other out could do all this.
    assert run_python(code, tmp_path, NUMBA_CACHE_DIR=tmp_path).stdout == "2 0.5\n"
