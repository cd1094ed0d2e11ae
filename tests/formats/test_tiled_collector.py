"""Loading a Tiled map pauses the garbage collector, and the caller must not notice."""

import gc

import pytest

from fastgen import load
from fastgen.core.collector import without_collecting


@pytest.mark.parametrize("is_enabled", [True, False])
def test_loading_leaves_the_garbage_collector_as_it_was_even_after_an_error(is_enabled, tmp_path):
    (path := tmp_path / "cut.tmx").write_text("<map")
    (gc.enable if is_enabled else gc.disable)()
    try:
        with pytest.raises(ValueError, match="cannot be read"):
            load(path)
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_a_pause_that_begins_as_another_threads_ends_leaves_the_collector_on(monkeypatch):
    def end_the_other_pause_just_after_looking():
        monkeypatch.undo()
        gc.enable()
        return False

    gc.disable()
    monkeypatch.setattr(gc, "isenabled", end_the_other_pause_just_after_looking)
    try:
        with without_collecting():
            pass
        assert gc.isenabled()
    finally:
        gc.enable()
