import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from fastgen import Cave
from fastgen.cli.terminal import _half_blocks
from tests.support import cli, drawn, run_python

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_piped_output_is_plain_text():
    done = subprocess.run(
        [sys.executable, "-m", "fastgen", "cave", "70x9", "--seed", "7"], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (f"{Cave(70, 9).generate(7)}\n", "")


def test_a_terminal_gets_square_cells():
    assert _half_blocks(drawn("#.#. ##.. .#..")) == "█▄▀ \n ▀  "


def test_a_fresh_seed_is_printed():
    result = cli("cave", "30x20", "--fill", 0.5, "--steps", 2, "--rule", "B3/S23")
    assert drawn(result.stdout) == Cave(30, 20, fill=0.5, steps=2, rule="B3/S23").generate(result.stderr.split()[-1])


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.png", lambda path: ~np.array(Image.open(path))),
        ("a.NPY", np.load),
        ("a.txt", lambda path: drawn(path.read_text())),
    ],
)
@pytest.mark.parametrize("size", [(67, 31), (3001, 2000)])
def test_files(tmp_path, name, read, size):
    assert cli("cave", "{}x{}".format(*size), "--seed", "abc", "-o", name).exit_code == 0
    assert np.array_equal(read(tmp_path / name), Cave(*size).generate("abc"))


def test_a_batch(tmp_path):
    assert cli("cave", "64x64", "--seeds", "-5:20000", "-o", "a.npy").exit_code == 0
    assert np.array_equal(np.load("a.npy"), Cave(64, 64).batch(range(-5, 20000)))
    assert json.loads((tmp_path / "a.npy.json").read_text())["seeds"] == {
        "start": "-5",
        "stop": "20000",
        "step": "1",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cave 0x9", "width=0"),
        ("cave 9", "WIDTHxHEIGHT"),
        ("cave 9x9 --fill 45", "did you mean 0.45?"),
        ("cave 9x9 --fill nan", "fill=nan"),
        ("cave 9x9 --fil 0.4", "--fill"),
        ("cave 9x9 --steps -1", "steps=-1"),
        ("cave 9x9 --rule B9", "rule='B9'"),
        ("cave 9x9 --threads 0", "threads=0"),
        ("cave 9x9 --seeds 5:5", "holds no seed"),
        ("cave 9x9 --seed 1 --seeds 0:5", "not both"),
        ("cave 9x9 -o a.xyz", "unknown suffix '.xyz'"),
        ("cave 9x9 -o missing/a.png", "'missing' does not exist"),
        ("cave 9x9 --seeds 0:5 -o a.txt", "holds one map"),
        ("cave 100000000x100000000", "GiB"),
        ("cave 100000000x100000000 -o a.png", "GiB"),
        ("cave 64x64 --seeds 0:10000000000000 -o a.npy", "GiB"),
        ("cave 9x9 -o a.zarr --scheduler 127.0.0.1:abc", "should be an address"),
        ("--nonsense", "--nonsense"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, arguments, message):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"numba", "scipy", "fastgen.formats", "fastgen.cli.options"}),
        (["cave", "--help"], {"numba", "scipy"}),
        (["cave", "120x40"], {"numba", "fastgen.cli.convert", "fastgen.viewer"}),
    ],
)
def test_heavy_imports_wait_until_needed(arguments, absent):
    loaded = run_python(f"""
        import sys
        from fastgen.cli import main
        main({arguments}, standalone_mode=False)
        print(*sys.modules)
    """).stdout.split()
    assert "fastgen" in loaded
    assert not absent & set(loaded)


def test_only_a_first_compile_is_announced(tmp_path):
    code = "from fastgen.cli import main; main('cave 9x9 --backend numba --seed 1 -o a.png'.split())"
    first, second = (run_python(code, NUMBA_CACHE_DIR=tmp_path).stderr for _ in range(2))
    assert (first.count("`fastgen warm`"), second.count("`fastgen warm`")) == (1, 0)


def test_a_batch_of_large_caves_is_drawn_a_map_at_a_time(monkeypatch):
    for limit in ("recipes.request.PART_CELLS", "jobs.to_disk.PART_CELLS"):
        monkeypatch.setattr(f"fastgen.{limit}", 1000)
    monkeypatch.setattr("fastgen.cli.generate.draw", (parts := []).append)
    cli("cave", "70x30", "--seeds", "0:3")
    assert parts == [Cave(70, 30).batch([seed]) for seed in range(3)]


def test_a_stage_that_does_not_fit_its_map_is_found_in_the_recipe_file(tmp_path):
    stages = '[[stages]]\nstage = "Cull"\n[[stages]]\nstage = "Paint"\nname = "a"\nwhere = "Marked(\'b\')"\n'
    (tmp_path / "a.toml").write_text(f'recipe = "Cave"\nwidth = 9\nheight = 9\n{stages}')
    assert "line 7: Marked('b') finds no places" in cli("run", "a.toml").stderr
