"""Run the benchmarks, keep the results as JSON, and print the tables of docs/performance.md."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / ".benchmarks" / "results.json"
SLACK = 3  # a miss fails only by this factor, so that a busy machine cannot cause one


@click.command()
@click.option("--short", is_flag=True, help="Fewer cases and rounds, as in CI.")
@click.option("-k", "only", default="", help="Only the cases that this pytest expression picks.")
@click.option("--write-docs", is_flag=True, help="Put the tables into docs/performance.md.")
def main(short, only, write_docs):
    RESULTS.parent.mkdir(exist_ok=True)
    options = [f"--benchmark-json={RESULTS}", "--benchmark-quiet", "-q", "-k", only]
    options += [
        f"--benchmark-max-time={0.1 if short else 0.6}",
        f"--benchmark-min-rounds={2 if short else 4}",
    ]
    environment = os.environ | {"FASTGEN_SHORT_BENCHMARKS": "1" if short else ""}
    if subprocess.call(
        [sys.executable, "-m", "pytest", "benchmarks/test_speed.py", *options], cwd=ROOT, env=environment
    ):
        sys.exit("A benchmark failed, or made a wrong map.")
    tables, misses = report(json.loads(RESULTS.read_text()))
    print(tables)
    if write_docs:
        page = ROOT / "docs" / "performance.md"
        text = re.sub(r"(?s)(?<=<!-- measured -->\n).*(?=<!-- end -->)", lambda _: tables, page.read_text("utf-8"))
        page.write_text(text, "utf-8")
    if misses:
        sys.exit(f"Missed by more than {SLACK}x: {'; '.join(misses)}")


def report(results):
    groups = defaultdict(list)
    for run in results["benchmarks"]:
        groups[run["group"]].append(run["extra_info"] | {"seconds": run["stats"]["min"]})
    races = [
        "| job | fastgen | fastest peer | its time | ratio | target |",
        "| --- | --: | --- | --: | --: | --: |",
    ]
    processes = ["| new process, all cores | time | peak memory | limit |", "| --- | --: | --: | --: |"]
    misses = []
    for name, runs in groups.items():
        table, describe = (races, race_row) if "who" in runs[0] else (processes, process_row)
        cells, shortfall = describe(*runs)
        if shortfall > 1:
            cells[-1] += " (missed)"
        if shortfall > SLACK:
            misses.append(name)
        table.append(f"| {' | '.join([name, *cells])} |")
    return "\n".join([machine(results), "", *races, "", *processes, ""]), misses


def race_row(ours, *peers):
    peer = min(peers, key=lambda run: run["seconds"])
    peer_seconds, target = peer["seconds"] * ours["scale"], ours["target"]
    ratio = peer_seconds / ours["seconds"]
    cells = [duration(ours["seconds"]), peer["who"], duration(peer_seconds), f"{figure(ratio)}x"]
    return [*cells, f"{figure(target)}x" if target else ""], (target or 0) / ratio


def process_row(run):
    limits = {unit: run[f"most_{unit}"] for unit in ("seconds", "megabytes") if run[f"most_{unit}"]}
    shown = ", ".join(f"{limit} {'s' if unit == 'seconds' else 'MB'}" for unit, limit in limits.items())
    shortfall = max((run[unit] / limit for unit, limit in limits.items()), default=0)
    return [duration(run["seconds"]), f"{run['megabytes']:.0f} MB", shown], shortfall


def machine(results):
    info = results["machine_info"]
    cpu = f"{info['cpu'].get('brand_raw', '')} ({info['machine']}), {info['cpu']['count']} cores"
    libraries = f"numba {version('numba')}, numpy {version('numpy')}"
    return f"{cpu}, {info['system']}, Python {info['python_version']}, {libraries}."


def figure(number):
    return f"{float(f'{number:.3g}'):g}"


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


main()
