"""Checking a map that does not fit in memory, with the limits made small."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from fastgen import Cave, Map, generate_to, load, metrics, save
from fastgen.analysis.streamed import region_figures
from tests.support import cli, grids, mistake

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    monkeypatch.setattr("fastgen.formats.store.finished.PART_CELLS", 50_000)
    monkeypatch.setattr("fastgen.formats.outgoing.CELLS_AT_ONCE", 5000)
    monkeypatch.setattr("fastgen.cli.info._MOST_MEASURED", 20_000)


@given(grids(max_height=60), st.integers(1, 9))
def test_regions_in_bands_equal_scipys(grid, rows):
    labels, count = ndimage.label(~grid)
    sizes, bits = np.bincount(labels.ravel())[1:], Map(grid).bits
    found = region_figures((bits[y : y + rows] for y in range(0, len(bits), rows)), *grid.shape[::-1])
    assert list(found.values()) == [(~grid).mean(), count, sizes.max(initial=0) / max(sizes.sum(), 1)]


@pytest.mark.parametrize(
    ("size", "which"), [((300, 500), {"seed": 7}), ((700, 300), {"seeds": [1, 2]}), ((60, 50), {"seeds": range(30)})]
)
def test_info_and_convert_stream_a_store(size, which, monkeypatch):
    generate_to("a.zarr", Cave(*size, fill=0.52), **which)
    whole = load("a.zarr")
    monkeypatch.setattr("fastgen.formats.saved.table.load", None)
    found, expected = json.loads(cli("info", "a.zarr", "--json").stdout)["metrics"], metrics(whole)
    assert all(np.array_equal(found[name], expected[name]) for name in ("floor_share", "regions", "largest_share"))
    assert ("path_length" in found) == (size == (60, 50))
    cli("convert", "a.zarr", "a.npz")
    assert (load("a.npz"), load("a.npz").recipe) == (whole, whole.recipe)


@pytest.mark.parametrize("shrink", [2, 7, 64, 100, 1000])
def test_an_overview_is_each_squares_floor_share(shrink):
    level = Cave(301, 500, zoom=2).generate(7)
    save("saved.png", level, shrink=shrink)
    cli("cave", "301x500", "--zoom", 2, "--seed", 7, "-o", "made.png", "--shrink", shrink)
    save("a.zarr", level)
    cli("convert", "a.zarr", "converted.png", "--shrink", shrink)
    shares = [
        [level.floor[y : y + shrink, x : x + shrink].mean() for x in range(0, 301, shrink)]
        for y in range(0, 500, shrink)
    ]
    for name in ("saved.png", "made.png", "converted.png"):
        assert np.abs(np.array(Image.open(name)) - 255 * np.array(shares)).max() <= 0.501


def test_an_overview_is_no_map():
    save("a.png", Cave(90, 90).generate(), shrink=3)
    assert "is an overview" in mistake("info", "a.png")
    assert "goes with no batch, scale" in mistake("cave", "9x9", "--shrink", 3, "--scale", 2, "-o", "b.png")
