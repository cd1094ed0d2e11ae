"""Times every case. `python -m benchmarks` runs this file and prints the ratios."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module

import pytest

from benchmarks.case import Process, Race

MODULES = ["caves", "unity", "playable", "huge", "files", "cuda", "viewer"]
CASES = [
    case
    for module in MODULES
    for case in import_module(f"benchmarks.{module}").CASES
    if case.short or not os.environ.get("FASTGEN_SHORT_BENCHMARKS")
]
RUNNERS = [(case, who) for case in CASES if isinstance(case, Race) for who in ("fastgen", *case.peers)]

# getrusage would count the parent's memory at the time of the fork.
PRINT_PEAK = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


@pytest.mark.parametrize(("case", "who"), RUNNERS, ids=[f"{case.name} / {who}" for case, who in RUNNERS])
def test_race(benchmark, case, who):
    run = case.peers.get(who, case.ours)
    result = run()  # compiles
    benchmark.group = case.name
    benchmark.extra_info.update(who=who, target=case.target)
    if who == "fastgen":
        assert case.correct(result)
        benchmark.extra_info["scale"] = case.scale(result) if callable(case.scale) else case.scale
    del result
    benchmark(run)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("case", [case for case in CASES if isinstance(case, Process)], ids=lambda case: case.name)
def test_process(benchmark, case, tmp_path):
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(tmp_path)} if case.cold else {})

    def run():
        with tempfile.TemporaryDirectory() as folder:  # some outputs are gigabytes
            arguments = [sys.executable, "-c", case.code + PRINT_PEAK]
            done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return int(done.stdout.split()[-1]) * 1024 / 1e6

    benchmark.group = case.name
    megabytes = benchmark.pedantic(run, warmup_rounds=0 if case.cold else 1)
    benchmark.extra_info.update(megabytes=megabytes, most_seconds=case.most_seconds, most_megabytes=case.most_megabytes)
