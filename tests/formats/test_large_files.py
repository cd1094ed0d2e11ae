"""The quick ways that only large files take."""

import os
from pathlib import Path

import numpy as np
import pytest

from fastgen import Map, load, save
from tests.support import noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture(params=[False, True], ids=["numpy", "kernels"])
def _each_engine(request, monkeypatch):
    for module in ("npy", "rows.regular"):
        monkeypatch.setattr(f"fastgen.formats.{module}.kernels_pay", lambda _: request.param)


def as_text(grid, symbols, separator, newline):
    return "".join(separator.join(row) + newline for row in np.array([*symbols])[grid.astype(int)].tolist()).encode()


STYLES = [
    ("a.txt", ".#", "", "\n"),
    ("a.txt", "01", "", "\r\n"),
    ("a.csv", "01", ",", "\n"),
    ("a.csv", "01", ";", ";\r\n"),
]


@pytest.mark.usefixtures("_each_engine")
@pytest.mark.parametrize(("name", "symbols", "separator", "newline"), STYLES)
@pytest.mark.parametrize("width", [2, 64, 65, 66, 128, 129, 200])
def test_regular_rows_need_no_parsing(name, symbols, separator, newline, width, monkeypatch):
    for module in ("text", "csv"):
        monkeypatch.setattr(f"fastgen.formats.{module}.read_lines", None)
    text = as_text(grid := noise(width, 5), symbols, separator, newline)
    for variant in (text, text.removesuffix(newline.encode()), b"\xef\xbb\xbf" + text):
        Path(name).write_bytes(variant)
        assert load(name) == Map(grid)


@pytest.mark.usefixtures("_each_engine")
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.map"])
def test_a_stray_byte_is_seen_wherever_it_is(name):
    save(name, noise(70, 2))
    text = Path(name).read_bytes()
    for at in range(len(text)):
        Path(name).write_bytes(text[:at] + b"?" + text[at + 1 :])
        with pytest.raises(ValueError, match=name):
            load(name)


@pytest.mark.usefixtures("_each_engine")
@pytest.mark.parametrize("short", [False, True], ids=["whole writes", "short writes"])
def test_large_files_hold_what_numpy_would_write(short, monkeypatch):
    if short:
        monkeypatch.setattr("os.writev", lambda file, parts: os.write(file, b"".join(parts)[:100]), raising=False)
    for name in ("a.txt", "a.csv", "a.map", "a.npy"):
        save(name, grid := noise(1100, 1000))
        assert load(name) == Map(grid)
    np.save("b.npy", grid)
    assert Path("a.npy").read_bytes() == Path("b.npy").read_bytes()
    assert Path("a.txt").read_bytes() == as_text(grid, ".#", "", "\n")


def test_a_store_that_was_encoded_anew():
    zarr = pytest.importorskip("zarr")
    save("a.zarr", grid := noise(70, 9))
    old = zarr.open_array("a.zarr")
    zarr.create_array("b.zarr", data=old[:], chunks=old.chunks, compressors=None, attributes=dict(old.attrs))
    assert load("b.zarr") == Map(grid)
