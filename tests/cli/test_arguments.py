"""Arguments reach a command as they were typed, on Windows too, where no shell expands them."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from fastgen import load
from fastgen.cli import main
from tests.support import drawn, mistake

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def typed_on_windows(monkeypatch, tmp_path):
    def expanduser(text, expand=os.path.expanduser):
        """Windows takes whatever follows a tilde for a user's name, whether or not there is such a user."""
        return expand(text) if text[:2] in ("~", "~/") or text[:1] != "~" else str(tmp_path / text[1:])

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["fastgen", *arguments])
        main(prog_name="fastgen", standalone_mode=False)

    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("os.path.expanduser", expanduser)
    return run


@pytest.mark.parametrize("symbol", ["~", "*"])
def test_wall_symbols_are_not_expanded_and_a_home_folder_is(typed_on_windows, symbol):
    Path("home/a.txt").write_text(f"####\n#{symbol}.#\n####\n")
    Path("notes#").touch()
    typed_on_windows("convert", "~/a.txt", "~/b.npz", "--walls", f"{symbol}#")
    assert load("home/b.npz") == drawn("#### ##.# ####")


def test_a_job_writes_to_the_home_folder(typed_on_windows):
    typed_on_windows("cave", "9x9", "--seed", "7", "-o", "~/a.npz")
    assert load("home/a.npz").seed == 7


def test_a_recipe_file_is_read_from_the_home_folder(typed_on_windows):
    Path("home/a.toml").write_text('recipe = "Cave"\nwidth = 9\nheight = 9\nseed = 7\n')
    typed_on_windows("run", "~/a.toml", "-o", "a.npz")
    assert load("a.npz").seed == 7


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["1__0x9"], "Invalid value for 'SIZE': '1__0x9' should be WIDTHxHEIGHT, such as 120x40"),
        (["9x9", "--window", "1,2"], "Invalid value for '--window': '1,2' should be X,Y,WxH, such as 0,0,120x40"),
        (["9x9", "--seeds", "3:1"], "--seeds 3:1 holds no seed: the second number should be the larger"),
    ],
)
def test_badly_written_numbers_get_one_line_that_says_how_to_write_them(arguments, said):
    assert mistake("cave", *arguments).strip() == f"Error: {said}"
