"""No stage changes a locked cell, and each keeps its own promise all the same."""

import re
import zlib

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, EndlessCave, Map, Rule, Sketch, connect, cull, reference, smooth
from fastgen.core.checks import place_of
from fastgen.core.rules import BORDERS, UPDATES
from fastgen.formats.reading import cut
from fastgen.pipeline import Area, Stage
from fastgen.stages import Connect, Cull, Local, Scatter, Smooth, Stamp, Widen, Zoom
from tests.support import drawn, held, noise, regions

VAULT = "#########/#.......#/#.#.#.#.#/#.......#/####.####"
HEAVY = Rule(range(9000, 18000), range(7000, 18000), [[1001, 2003, 3007], [111, 0, 4009], [113, 5003, 2857]])
RULES = ["B5678/S45678", "B3/S23", "two-radius", HEAVY]


def stamp_of(walls, locked):
    """Locks those cells, as they are."""
    return Stamp("/".join(map("".join, np.where(locked, np.where(walls, "#", "."), "?"))), at=(0, 0))


def random_maps(count, most_locked):
    rng = np.random.default_rng(0)
    for _ in range(count):
        shape = rng.integers(1, 24), rng.integers(1, 140)
        yield rng.random(shape) < rng.uniform(0.4, 1), rng.random(shape) < rng.uniform(0, most_locked)


def named_cell(failure):
    x, y = map(int, re.search(r"\((\d+), (\d+)\)", str(failure.value)).groups())
    return y, x


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("rule", RULES, ids=["default", "life", "wide", "heavy"])
def test_smoothing_equals_the_reference(rule, update, border):
    for width, height, steps in [(67, 5, 3), (4, 66, 2), (64, 3, 1), (2, 2, 2), (5, 4, 0)]:
        grids = np.array([noise(width, height, seed=seed) for seed in (1, 2)])
        masks = np.array([noise(width, height, 0.3, seed) for seed in (3, 4)])
        options = {"rule": rule, "update": update, "border": border}
        wanted = np.array([reference.smooth(grids[i], steps, locked=masks[i], **options) for i in (0, 1)])
        assert np.array_equal(wanted[masks], grids[masks])
        for backend in ("numba", "scipy"):
            assert np.array_equal(smooth(grids, steps, locked=masks, backend=backend, **options), wanted)


@pytest.mark.parametrize("smoothing", [smooth, reference.smooth])
def test_neighbours_see_a_locked_cell_in_every_pass(smoothing):
    walls = drawn("..#....").walls
    spread = smoothing(walls, 2, rule="B1/S", border="floor", locked=walls)  # unlocked, it would die in the first pass
    assert str(Map(spread)) == "#.#.#.."


def test_cull_keeps_each_region_that_holds_a_locked_cell():
    for walls, locked in random_maps(100, 0.1):
        wanted, kept = walls.copy(), np.pad(locked[1:-1, 1:-1], 1, constant_values=True)[: len(walls), : walls.shape[1]]
        for kind, least, keeping in [(True, 5, kept), (False, 8, locked)]:
            labels = ndimage.label(wanted == kind)[0]
            wanted ^= (labels > 0) & (np.bincount(labels.ravel())[labels] < least) & ~np.isin(labels, labels[keeping])
        assert np.array_equal(cull(walls, min_floor=8, min_wall=5, locked=locked), wanted)


def pockets_of(locked_walls):
    parts = ndimage.label(~locked_walls)[0]
    largest = np.bincount(parts[parts > 0], minlength=1).argmax()
    return ~np.isin(parts, [0, largest, *parts[[0, -1]].flat, *parts[:, [0, -1]].flat])


@pytest.mark.parametrize("passage", [1, 2, 5])
def test_connect_fails_only_where_there_is_no_way_round(passage):
    outcomes = set()
    for walls, locked in [*random_maps(200, 0.5), *random_maps(200, 0.15), *random_maps(200, 0.004)]:
        if min(walls.shape) < passage + 2 or (~walls).sum() < 9:
            continue
        walls[[0, 0, -1, -1], [0, -1, 0, -1]] = True
        pockets = pockets_of(walls & locked)
        passable = ~walls
        passable[1:-1, 1:-1] |= ~locked[1:-1, 1:-1]
        outcomes.add(is_possible := len(set(ndimage.label(passable)[0][~walls & ~pockets])) < 2)
        if is_possible:
            made = connect(walls, passage=passage, locked=locked)
            assert regions(made | pockets) == 1
            assert np.array_equal(made[pockets], walls[pockets])
            assert not (~made & ~passable).any()
            assert not (made & ~walls).any()
        else:
            with pytest.raises(ValueError, match=r"^the floor at .* is sealed off") as failure:
                connect(walls, passage=passage, locked=locked)
            assert not (walls | pockets)[named_cell(failure)]
    assert outcomes == {True, False}


@pytest.mark.parametrize("passage", [1, 3])
def test_locks_that_no_tunnel_would_cross_change_no_tunnel(passage):
    caves = Cave(120, 80, fill=0.55).batch(range(20))
    plain = connect(caves, passage=passage)
    assert list(connect(caves, passage=passage, locked=plain.walls)) == list(plain)


@pytest.mark.parametrize(("fill", "checksum"), [(0.42, 3933823231), (0.47, 239667634), (0.6, 250377646)])
def test_the_ways_round_locks_stay_as_released(fill, checksum):
    """They depend on the sequence in which the bridges are found, which differs in open and in dense caves."""
    made = connect(Cave(150, 90, fill=fill).batch(range(100)), locked=np.pad(noise(144, 84, 0.2), 3))
    assert zlib.crc32(made.walls.tobytes()) == checksum


def test_tunnels_are_about_as_short_as_without_locks():
    caves = Cave(120, 80, fill=0.55).batch(range(20)).walls
    around, plain = connect(caves, locked=noise(120, 80, 0.1)), connect(caves)
    assert (caves & ~around).sum() < 1.15 * (caves & ~plain).sum()


@pytest.mark.parametrize("stage", [Connect(), Connect(passage=3), Widen(2)], ids=repr)
def test_a_closed_pocket_is_left_alone(stage):
    stamp = Stamp("#########/#..###..#/#..#?#..#/#########", at=(20, 14))
    cave = Cave(60, 40, fill=0.55).then(stamp)
    for before, after in zip(cave.batch(range(50)).walls, cave.then(stage).batch(range(50)).walls, strict=True):
        assert np.array_equal(after[14:18, 20:29], before[14:18, 20:29])
        outside = after.copy()
        outside[14:18, 20:29] = True
        assert regions(ndimage.maximum_filter(outside, 2) if stage == Widen(2) else outside) == 1


def test_a_map_with_a_locked_frame_is_connected_inside_it():
    frame = np.pad(np.zeros((38, 58), bool), 1, constant_values=True)
    assert regions(connect(Cave(60, 40, fill=0.55).generate(7), locked=frame)) == 1


def test_a_long_locked_wall_gets_one_tunnel_through_its_far_gap():
    walls, locked = Cave(300, 400, fill=0.55).generate(7).walls.copy(), np.zeros((400, 300), bool)
    walls[:, 150] = locked[:398, 150] = True
    made = connect(walls, locked=locked)
    assert (regions(made), np.flatnonzero(~made[:, 150]).tolist()) == (1, [398])
    assert (walls & ~made).sum() < 1.1 * (walls & ~connect(walls)).sum()


def test_a_wide_tunnel_takes_the_gap_that_it_fits():
    walls, locked = np.ones((30, 41), bool), np.zeros((30, 41), bool)
    walls[3:8, 3:8] = walls[3:8, 33:38] = False
    locked[:, 19:22] = True
    locked[5, 19:22] = locked[12:15, 19:22] = False
    fits = ndimage.binary_erosion(~connect(walls, passage=3, locked=locked), np.ones((3, 3)))
    assert regions(~fits) == 1


def test_the_error_names_the_map_or_seed_and_a_cell_of_the_sealed_region():
    grids, locked = Cave(40, 30).batch(range(5)).walls.copy(), np.zeros((5, 30, 40), bool)
    grids[3, :3, 20:25] = locked[3, 1:3, 20:25] = True
    grids[3, 1, 22] = False
    with pytest.raises(ValueError, match=r"^map 3: the floor at \(22, 1\) is sealed off"):
        connect(grids, locked=locked)
    with pytest.raises(ValueError, match=r"^Connect, seed 'a': the floor at \(6, 1\) is sealed off"):
        Cave(40, 30).then(Stamp("#.#/###", at=(5, 1)), Connect()).batch(["a", "b"])


def test_a_thousand_levels_keep_their_vault_and_stairs_and_are_one_region():
    stamped = Cave(80, 50, steps=0, fill=0.5).then(Stamp(VAULT, name="vault"), Stamp(".", name="stairs"))
    before = stamped.batch(range(1000))
    after = stamped.then(Smooth(), Cull(min_floor=30, min_wall=12), Connect(passage=2)).batch(range(1000))
    vault = drawn(VAULT.replace("/", " ")).walls
    for first, last in zip(before, after, strict=True):
        (x, y), [(stairs_x, stairs_y)] = first.places["vault"][0] - 1, first.places["stairs"]
        assert np.array_equal(last.walls[y : y + 5, x : x + 9], vault)
        assert not last.walls[stairs_y, stairs_x]
        assert regions(last) == 1


def test_connect_keeps_its_least_floor_or_says_why_not():
    rock = Cave(20, 12, fill=1).then(Stamp("#####/#####"))
    for level in rock.then(Cull(min_floor=60), Connect()).batch(range(20)):
        assert (regions(level), (~level.walls).sum() >= 60) == (1, True)
    with pytest.raises(ValueError, match=r"^Connect, seed 7: locked walls leave no room for 171 floor cells"):
        rock.then(Cull(min_floor=171), Connect()).generate(7)


def test_connect_frees_a_corner_beside_a_locked_wall():
    level = Sketch(".###/####/##.#/####").then(Stamp("#", at=(1, 0)), Connect()).generate(7)
    assert (regions(level), level.walls[0, 1]) == (1, True)


def test_zoom_doubles_locked_cells_and_their_locks_and_keeps_its_promise():
    for seed, (walls, locked) in enumerate(random_maps(100, 0.4)):
        zoomed = Sketch(walls).then(stamp_of(walls, locked), Zoom(1, roughness=0.8))
        made, flipped = zoomed.generate(seed).walls, zoomed.then(Local(np.invert, reach=0)).generate(seed).walls
        large_walls, large_locks = (each.repeat(2, 0).repeat(2, 1) for each in (walls, locked))
        assert np.array_equal(made == flipped, large_locks)
        assert np.array_equal(made[large_locks], large_walls[large_locks])
        (old, count), (new, new_count) = ndimage.label(~large_walls), ndimage.label(~made)
        pairs = np.unique(np.column_stack([old.ravel(), new.ravel()])[(old * new).ravel() > 0], axis=0)
        assert (len(pairs), len(set(pairs[:, 0])), len(set(pairs[:, 1]))) == (count, count, new_count)


LOCAL_STAGES = [Smooth(3), Smooth(2, rule="two-radius", border="floor"), Cull(min_floor=9, min_wall=5), Zoom()]
LOCAL_STAGES += [Local(ndimage.binary_opening, reach=2), Scatter("rat", spacing=4)]


@pytest.mark.parametrize("stage", LOCAL_STAGES, ids=repr)
@pytest.mark.parametrize("corner", [None, (0, 0), (2**40 - 70, -(2**40) - 9)])
def test_locks_hold_in_any_window(stage, corner):
    stamp = stamp_of(noise(150, 60, seed=1), noise(150, 60, 0.2, seed=2))
    source = EndlessCave(steps=0) if corner else Cave(150, 60, steps=0)
    recipe = source.then(Stamp(stamp.picture, at=corner or (0, 0), name="drawn"), stage, Smooth(1))
    scale = 2 if isinstance(stage, Zoom) else 1
    left, top = (scale * each for each in corner or (0, 0))
    whole = recipe.window(left, top, 150 * scale, 60 * scale, seed=7)
    walls, locked = (noise(150, 60, *each).repeat(scale, 0).repeat(scale, 1) for each in ((0.45, 1), (0.2, 2)))
    assert np.array_equal(whole.walls[locked], walls[locked])
    for x, y, width, height in [(0, 0, 9, 9), (70, 21, 60, 7), (129, 50, 21, 10)]:
        part = recipe.window(left + x, top + y, width, height, seed=7)
        assert held(part) == held(cut(whole, Area(x, y, width, height)))


@pytest.mark.parametrize("stage", [Connect(), Widen(2)], ids=repr)
def test_an_endless_world_is_told_to_connect_before_it_locks(stage):
    stamp = Stamp("#.#", at=(-5, 5))
    with pytest.raises(ValueError, match=r"has no windows: .* put it before the stages that lock"):
        EndlessCave().then(stamp, stage)
    assert str(EndlessCave().then(stage, stamp).window(-5, 5, 3, 1, seed=7)) == "#.#"


def test_an_error_in_making_a_map_names_its_stage_and_a_cure():
    recipe = Cave(40, 30).then(Zoom(), Stamp(VAULT.replace(".#.#.#.", "......."), at=(9, 9)), Widen(3), Smooth())
    with pytest.raises(ValueError, match=r"^Widen, seed 7: .* draw its openings at least 3 cells wide") as failure:
        recipe.generate(7)
    assert place_of(failure.value) == ("stages", 2)


def test_a_users_own_stage_is_held_to_the_locks():
    class Clear(Stage):
        def apply(self, patch, wanted, context):
            (patch := patch.editable()).bits[:] = 0
            return patch

    stamped = Sketch("####").then(Stamp("#?#", at=(1, 0)))
    assert str(stamped.then(Clear(), Clear()).generate()) == ".#.#"


@pytest.mark.parametrize("change", [smooth, connect, lambda *grid, **options: cull(*grid, min_floor=30, **options)])
def test_a_batch_takes_one_mask_for_all_or_one_each(change, monkeypatch):
    monkeypatch.setattr("fastgen.pipeline.pieces.THREAD_CELLS", 100)
    batch, masks = Cave(70, 30, steps=1).batch(range(6)), np.array([noise(70, 30, 0.03, seed) for seed in range(6)])
    for locked, each in [(masks, masks), (masks[0], [masks[0]] * 6), (Map(masks[1]), [masks[1]] * 6)]:
        assert list(change(batch, locked=locked, threads=3)) == [change(batch[i], locked=each[i]) for i in range(6)]
    assert len(change(batch[:0], locked=masks[0])) == 0


@pytest.mark.parametrize(
    ("locked", "message"),
    [
        (np.zeros((4, 3), bool), r"locked has shape \(4, 3\): should be shaped like the grid, \(3, 4\)$"),
        (np.zeros((2, 3, 4), bool), r"locked has shape \(2, 3, 4\)"),
        (np.full((3, 4), 2), "locked=.*should be a mask of bools"),
        (True, "locked=True: should be a mask"),
    ],
)
def test_a_wrong_mask_is_refused(locked, message):
    with pytest.raises(ValueError, match=message):
        smooth(np.zeros((3, 4), bool), locked=locked)


def test_cuda_refuses_locks():
    with pytest.raises(ValueError, match="backend='cuda' cannot hold locked cells"):
        smooth([[0]], locked=[[1]], backend="cuda")
