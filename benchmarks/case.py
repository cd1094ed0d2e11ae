"""How a case is declared. Each one becomes tests, a part of a table, and a part of the gate."""

import itertools
import os
import pkgutil
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import benchmarks.cases
import fastgen

SHORTEST_SAMPLE = 0.005  # The gate repeats a job that takes fewer seconds than this.
PROCESS_FOLDER = Path("process")

# Linux alone has this file. getrusage would count the parent's memory at the time of the fork.
STATUS = Path("/proc/self/status")
KEEP_STATUS = f"\nopen('status', 'w').write(open('{STATUS}').read())" if STATUS.exists() else ""


class Peer(NamedTuple):
    name: str
    needs: tuple[str, ...] = ()  # These are packages, by the names that import them.


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


@dataclass
class Race:
    """fastgen's job, the jobs of the declared peers in their order, and a check of fastgen's result."""

    ours: Callable[[], Any]
    peers: Sequence[Callable[[], Any]]
    correct: Callable[[Any], Any]
    _: KW_ONLY
    scale: float = 1  # This many of a peer's jobs make one of ours.
    close: Callable[[], Any] = lambda: None

    def run(self) -> Any:
        return self.ours()

    def sample(self, clock: Callable[[], float]) -> dict[str, float]:
        calls = 0
        started = clock()
        while (elapsed := clock() - started) < SHORTEST_SAMPLE or not calls:
            self.ours()
            calls += 1
        return {"busy": elapsed / calls}


@dataclass
class Process:
    """Code for a new Python process, and a check of the folder that it ran in. What it prints is in `printed.txt`."""

    code: str
    correct: Callable[[Path], Any]
    cold: bool = False  # It starts with no compiled kernels.

    def close(self) -> None:
        shutil.rmtree(PROCESS_FOLDER, ignore_errors=True)

    def empty_folder(self) -> None:
        self.close()
        PROCESS_FOLDER.mkdir()

    def start_and_wait(self) -> Path:
        variables = {"NUMBA_CACHE_DIR": str(PROCESS_FOLDER.absolute() / "kernels")} if self.cold else {}
        printed = run_python(self.code + KEEP_STATUS, PROCESS_FOLDER, **variables)
        (PROCESS_FOLDER / "printed.txt").write_bytes(printed)
        return PROCESS_FOLDER

    def run(self) -> Path:
        self.empty_folder()
        return self.start_and_wait()

    def peak_memory(self) -> dict[str, float]:
        """That of the last run, where the system tells it."""
        if not KEEP_STATUS:
            return {}
        kibibytes = (PROCESS_FOLDER / "status").read_text().split("VmHWM:")[1].split()[0]
        return {"megabytes": int(kibibytes) * 1024 / 1e6}

    def sample(self, clock: Callable[[], float]) -> dict[str, float]:
        self.empty_folder()
        started = clock()
        self.start_and_wait()
        return {"busy": clock() - started} | self.peak_memory()


@dataclass(frozen=True)
class Case:
    """One job at one setting. Cases with the same `job` share a row of their table."""

    kind: type[Race] | type[Process]
    table: str
    job: str
    setting: dict[str, Any]
    build: Callable[..., Any]
    peers: Sequence[Peer] = ()
    needs: Sequence[str] = ()  # These are packages or programs.
    quick: bool = False
    gated: bool = True
    parallel: bool = False  # Other threads or processes do the work, so CPU time would mislead.
    rehearsal: dict[str, Any] | None = None  # A long process compiles its kernels with these smaller settings.

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.setting.items())

    @property
    def name(self) -> str:
        name = f"{self.job}, {self.label}" if self.setting else self.job
        return name.replace("`", "")  # A job's title is Markdown.


_CASES: dict[str, Case] = {}
_OPTIONS = "needs", "quick", "gated", "parallel", "rehearsal"


def all_cases() -> dict[str, Case]:
    for module in pkgutil.iter_modules(benchmarks.cases.__path__):
        import_module(f"benchmarks.cases.{module.name}")
    return _CASES


def race(title: str, *peers: Peer | str, **keywords: Any) -> Callable[..., Any]:
    """Declare a function that builds a `Race` from settings. docs/benchmarks.md explains the keywords."""
    named = [Peer(peer) if isinstance(peer, str) else peer for peer in peers]
    return partial(_declare, Race, title, named, keywords)


def process(title: str, **keywords: Any) -> Callable[..., Any]:
    """Declare a function that builds a `Process` from settings."""
    return partial(_declare, Process, title, [], keywords | {"parallel": True})


def _declare(
    kind: type[Race] | type[Process], title: str, peers: list[Peer], keywords: dict[str, Any], build: Callable[..., Any]
) -> Callable[..., Any]:
    options = {key: value for key, value in keywords.items() if key in _OPTIONS}
    fixed = {key: value for key, value in keywords.items() if key not in _OPTIONS}
    swept = {key: values for key, values in fixed.items() if isinstance(values, list)}
    table = build.__module__.rpartition(".")[2]
    for values in itertools.product(*swept.values()):
        chosen = dict(zip(swept, values, strict=True))
        arguments = fixed | chosen
        setting = {key: value for key, value in chosen.items() if f"{{{key}" not in title}
        case = Case(kind, table, title.format(**arguments), setting, partial(build, **arguments), peers, **options)
        if case.name in _CASES:
            raise ValueError(f"two cases are called {case.name!r}")
        _CASES[case.name] = case
    return build


def move_to_numba() -> None:
    """Races time warm calls, so "auto" must not begin in numpy. Naming numba once moves it for the whole process."""
    fastgen.smooth([[0]], backend="numba")


def missing(needs: Sequence[str]) -> list[str]:
    return [need for need in needs if not (find_spec(need) or shutil.which(need))]


def run_python(code: str, folder: Path | None = None, **variables: str) -> bytes:
    """What the code prints in a new process. Its bytecode is cached, as an installed package's is."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def command(line: str) -> str:
    """The code that runs `fastgen` with those arguments."""
    return f"from fastgen.cli import main; main({line.split()}, standalone_mode=False)"
