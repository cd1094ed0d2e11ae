"""Where vaults go and what they dig, checked against scipy."""

import gc
import itertools
import weakref
from collections import Counter

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from fastgen import Cave, CorridorDungeon, EndlessCave, EndlessRooms, Maze, RoomDungeon, Sketch, WalkDungeon
from fastgen.fields import Clouds, Floor, Near, Wall, X
from fastgen.stages import Connect, Paint, Scatter, Smooth, Stamp, Vaults, Zoom
from tests.recipes.test_catalogue import digest, entries
from tests.support import held, regions

HUT = "#####/#$.$#/##.##"
HALL = "#######/#.....#/...$.../#.....#/#######"
SQUARE = np.ones((3, 3), bool)
SOURCES = [
    Cave(90, 60, connect=True),
    Cave(90, 60, fill=0.56, connect=True),
    Cave(131, 70, fill=0.5, zoom=2, connect=True),
    Cave(64, 64, fill=0.5),
    RoomDungeon(110, 70, room_share=0.5),
    RoomDungeon(110, 70, room_share=0.5, shape="walk", corridor=2),
    RoomDungeon(60, 40, room_share=0.5).then(Zoom()),
    WalkDungeon(90, 60),
    CorridorDungeon(90, 60),
    Maze(71, 45),
    Maze(70, 50, corridor=3, loops=0.3),
]


def random_picture(rng, longest=9):
    """It has ragged edges, holes, entrances and pockets. `A`, and `B` a knight's move off, show where it lies."""
    height, width = rng.integers(4, longest + 1, 2)
    symbols = rng.choice([*"#.?"], (height, width), p=rng.dirichlet([6, 6, 2]))
    if rng.random() < 0.7:
        is_edge = ~ndimage.binary_erosion(np.ones((height, width)))
        symbols[is_edge] = rng.choice([*"#.?"], is_edge.sum(), p=[0.8, 0.1, 0.1])
    symbols[1, 1] = "A"
    symbols[2, 3] = "B"
    return symbols


def text_of(symbols):
    return "\n".join(map("".join, symbols))


def copies_in(level, symbols):
    """The turn of each copy, with its symbols laid on the map."""
    for x, y in level.places["a"]:
        found = {}
        for mirrored, quarters in itertools.product((False, True), range(4)):
            turned = np.rot90(symbols[::-1] if mirrored else symbols, quarters)
            cells = np.argwhere(turned != "?") - np.argwhere(turned == "A") + (y, x)
            if (cells > 0).all() and (cells < np.subtract(level.shape, 1)).all():
                laid = np.full(level.shape, "?")
                laid[*cells.T] = turned[turned != "?"]
                if np.argwhere(laid == "B")[0, ::-1].tolist() in level.places["b"].tolist():
                    found[mirrored, quarters] = laid
        yield max(found.items(), key=lambda item: level.layers["vault"][item[1] != "?"].all())


def check(before, after, symbols):
    """All that is promised of one map. Returns the turns that it shows."""
    copies = list(copies_in(after, symbols))
    laid = np.full(after.shape, "?")
    for _, own in copies:
        assert not (ndimage.binary_dilation(own != "?", SQUARE) & (laid != "?")).any()
        laid[own != "?"] = own[own != "?"]
    drawn = laid != "?"
    pockets = ndimage.binary_fill_holes(laid == "#")
    assert np.array_equal(after.layers["vault"], drawn | pockets)
    assert np.array_equal(after.walls[drawn], laid[drawn] == "#")
    assert not (after.walls & before.floor & ~drawn).any()

    changed = drawn | (after.walls != before.walls)
    assert not (changed & ~ndimage.binary_erosion(np.ones(after.shape))).any()
    for x, y, width, height in before.rooms:
        assert not changed[y : y + height, x : x + width].any()
        assert not drawn[y - 1 : y + height + 1, x - 1 : x + width + 1].any()
    for name, cells in before.places.items():
        assert np.array_equal(after.places[name], cells)
        assert not ndimage.binary_dilation(changed, SQUARE)[cells[:, 1], cells[:, 0]].any()

    assert 1 <= regions(after.walls | pockets) <= regions(before.walls)
    return [turn for turn, _ in copies]


def check_many(source, seeds):
    turns = Counter()
    for seed in seeds:
        symbols = random_picture(np.random.default_rng(seed))
        amount = {"spacing": 10 + seed % 20} if seed % 2 else {"count": 3}
        base = source.then(Stamp("###/###/###", at=(0, 0)), Scatter("torch", spacing=30)) if seed % 3 else source
        vaults = Vaults(text_of(symbols), legend={"A": "a", "B": "b"}, sealed=True, **amount)
        turns.update(check(base.generate(seed), base.then(vaults).generate(seed), symbols))
    return turns


@pytest.mark.parametrize("source", SOURCES, ids=repr)
def test_vaults_are_as_drawn_touch_nothing_and_never_split_the_floor(source):
    assert len(check_many(source, range(24))) == 8


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_may_be_wider_than_a_word(seed):
    symbols = np.pad(random_picture(np.random.default_rng(seed)), ((0, 3), (0, 66)), constant_values=".")
    symbols[-1, :-3] = "#"
    base = Cave(200, 200, connect=True)
    level = base.then(Vaults(text_of(symbols), legend="A:a B:b", count=2)).generate(seed)
    assert len(check(base.generate(seed), level, symbols)) == 2


@pytest.mark.parametrize("source", SOURCES[:3] + SOURCES[4:], ids=repr)
def test_no_way_leads_through_a_vault_and_each_entrance_is_joined_from_outside(source):
    for level in source.then(Vaults(HALL, count=2), Vaults(HALL)).batch(range(20)):
        vaults = level.layers["vault"]
        doors = vaults & level.floor & ~ndimage.binary_erosion(vaults)
        assert doors.sum() == 6
        assert regions(level.walls | (vaults & ~doors)) == 1


def test_a_tunnel_goes_straight_through_a_rooms_wall_and_never_along_it():
    base = RoomDungeon(80, 50)
    doors = 0
    for before, after in zip(base.batch(range(200)), base.then(Vaults(HALL, count=3)).batch(range(200)), strict=True):
        dug = before.walls & after.floor & ~after.layers["vault"]
        for x, y, width, height in before.rooms:
            ring = dug[y - 1 : y + height + 1, x - 1 : x + width + 1]
            for side in (ring[0], ring[-1], ring[:, 0], ring[:, -1]):
                assert not side[[0, -1]].any()
                assert not (side[1:] & side[:-1]).any()
                doors += side.sum()
    assert doors > 200


def test_a_tunnel_is_as_wide_as_its_door():
    cellar = Sketch("/".join(["#######"] * 7 + ["#.....#", "#######"]))
    vault = Vaults("#####/#...#/#...#", turn=False, where="Y < 4")
    assert cellar.then(vault).batch(range(20)).floor[:, 2:7].sum(axis=2).min() == 3


def test_a_vault_keeps_to_a_mazes_lattice():
    for level in Maze(41, 31).then(Vaults(HALL, count=3)).batch(range(50)):
        rest = ~level.layers["vault"]
        assert level.walls[::2, ::2][rest[::2, ::2]].all()
        assert (np.argwhere(level.layers["vault"]).min(axis=0) % 2 == 0).all()


def test_a_picture_whose_entrances_must_face_a_post_still_fits_in_a_maze():
    level = Maze(41, 31).then(Vaults("#.##.#/....../#....#/#....#/....../#.##.#")).generate(7)
    assert regions(level.walls) == 1


def test_a_closed_pocket_stays_closed():
    for level in Cave(60, 40, connect=True).then(Vaults("#####/#$#.#/###.#", legend="$:gold")).batch(range(20)):
        labels, count = ndimage.label(level.floor)
        ((x, y),) = level.places["gold"]
        assert (count, (labels == labels[y, x]).sum()) == (2, 1)


@pytest.mark.parametrize("source", SOURCES[:3] + SOURCES[4:], ids=repr)
def test_a_room_with_no_opening_gets_one_unless_it_is_sealed(source):
    for sealed in (False, True):
        recipe = source.then(Vaults("#####/#...#/#...#/#####", count=2, sealed=sealed))
        assert recipe.versions.stages.get("Vaults", 1) == (1 if sealed else 2)
        for level in recipe.batch(range(10)):
            assert regions(level.walls) == (3 if sealed else 1)
            assert (level.floor & level.layers["vault"]).sum() == (12 if sealed else 14)


@pytest.mark.parametrize(
    ("picture", "opened"),
    [
        ("#####/#...#/#####", "#####/#...#/##.##"),
        ("?#?/#.#/?#?", ".#./#.#"),
        ("########/########/#.#...##/########/########", "########/########/#.#...../########/########"),
        (
            "#######/#.....#/#.###.#/#.#.#.#/#.###.#/#.....#/#######",
            "#######/#.....#/#.###.#/#.#.#.#/#.###.#/#.....#/###.###",
        ),
        ("###/###", "###/###"),
    ],
)
def test_the_entrance_leads_to_the_largest_outer_room_through_the_thinnest_wall(picture, opened):
    level = Sketch(np.zeros((15, 15), bool)).then(Vaults(picture, turn=False)).generate(7)
    (box,) = ndimage.find_objects(level.walls.astype(int))
    assert level.walls[box].tolist() == [[symbol == "#" for symbol in row] for row in opened.split("/")]


def test_an_entrance_opens_one_room_of_any_closed_picture_and_no_other():
    field = Sketch(np.zeros((20, 20), bool))
    for seed in range(60):
        symbols = np.pad(random_picture(np.random.default_rng(seed)), 1, constant_values="#")
        as_drawn = regions(np.pad(symbols == "#", 1))
        assert regions(field.then(Vaults(text_of(symbols))).generate(seed).walls) == as_drawn - 1


def test_later_stages_leave_a_vault_as_it_is():
    first = Cave(90, 60).then(Vaults(HUT, count=4))
    before, after = first.generate(7), first.then(Smooth(3), Paint("wall", Floor)).generate(7)
    assert np.array_equal(after.floor, before.floor & before.layers["vault"])


@pytest.mark.parametrize("amount", [{"count": 5}, {"spacing": 20}])
@pytest.mark.parametrize("where", [Wall, Floor, (X > 70) & (Clouds(40) < 0.6)], ids=repr)
def test_each_copy_lies_whole_within_where(amount, where):
    level = Cave(200, 120, zoom=1).then(Paint("allowed", where), Vaults(HUT, where=where, **amount)).generate(7)
    assert level.layers["vault"].any()
    assert level.layers["allowed"][level.layers["vault"]].all()


@pytest.mark.parametrize("spacing", [1, 20, 150])
def test_copies_keep_their_spacing_and_cover_the_world(spacing):
    side = 10 * max(spacing, 11)
    level = (
        EndlessCave()
        .then(Vaults(HUT.replace("$.$", ".$."), spacing=spacing, legend="$:a"))
        .window(0, 0, side, side, seed=7)
    )
    assert pdist(level.places["a"]).min() >= spacing
    assert len(level.places["a"]) > 40


def test_pictures_come_up_evenly_and_one_that_cannot_fit_gives_way():
    pictures = ["###/#a#/#.#", "#######/#b....#/#.....#/#####.#", "c" * 70]
    batch = Cave(60, 40).then(Vaults(pictures, legend="a:a b:b c:c")).batch(range(400))
    counts = [sum(len(level.places[name]) for level in batch) for name in "abc"]
    assert (sum(counts), counts[2]) == (400, 0)
    assert 160 < counts[0] < 240


def test_the_only_site_is_found():
    cells = np.ones((40, 70), bool)
    cells[38, 68] = False
    where = "(X > 65) & (Y > 34) & (Y < 38)"
    for level in Sketch(cells).then(Vaults("###/#.#/##.", where=where)).batch(range(10)):
        assert level.layers["vault"][35:38, 66:69].all()


@pytest.mark.parametrize(
    "world",
    [
        EndlessCave(fill=0.5, zoom=1, connect=True).then(Vaults([HUT, HALL], spacing=25, legend="$:gold")),
        EndlessCave().then(Vaults(HALL, spacing=170, where=~Near(Wall, 1), legend="$:gold"), Smooth()),
        EndlessRooms().then(
            Scatter("rat", spacing=30), Vaults(HALL, spacing=1, legend="$:gold"), Vaults(HUT, spacing=30)
        ),
    ],
)
def test_windows_agree_far_out(world):
    left, top = 2**40 - 300, -(2**40) - 200
    whole = world.window(left, top, 600, 500, seed=7)
    assert len(whole.places["gold"])
    for x, y in itertools.product(range(0, 600, 75), range(0, 500, 50)):
        part = world.window(left + x, top + y, 75, 50, seed=7)
        assert np.array_equal(part.walls, whole.walls[y : y + 50, x : x + 75])
        assert np.array_equal(part.layers["vault"], whole.layers["vault"][y : y + 50, x : x + 75])
        gold = whole.places["gold"] - (x, y)
        assert np.array_equal(part.places["gold"], gold[((gold >= 0) & (gold < (75, 50))).all(axis=1)])


def test_pieces_threads_and_batches_change_nothing(monkeypatch):
    recipe = RoomDungeon(400, 300).then(Vaults([HUT, HALL], spacing=20, legend="$:gold"))
    alone = held(recipe.generate(7, threads=1))
    assert held(recipe.batch([1, 7])[1]) == alone
    for module in ("plan", "pieces"):
        monkeypatch.setattr(f"fastgen.pipeline.{module}.THREAD_CELLS", 100)
    monkeypatch.setattr("fastgen.pipeline.plan._Leg.side_for", lambda *_: 40)
    assert held(recipe.generate(7, threads=7)) == alone


def test_a_map_with_too_few_sites_is_drawn_again_and_the_others_stay():
    base = RoomDungeon(40, 30)
    recipe = base.then(Vaults(HALL, count=2, legend="$:gold"))
    kept = 0
    for seed, (first, level) in enumerate(zip(base.batch(range(100)), recipe.batch(range(100)), strict=True)):
        assert held(level) == held(recipe.generate(seed))
        assert (len(level.places["gold"]), regions(level.walls)) == (2, 1)
        kept += np.array_equal(first.rooms, level.rooms)
    assert 20 < kept < 100


def test_too_few_sites_in_every_try_is_an_error_that_names_the_stage_and_the_seed():
    with pytest.raises(ValueError, match=r"^Vaults number 2, seed 'b': found sites for only \d+ of 99 vaults: ask for"):
        Cave(40, 30).then(Vaults(HUT), Vaults(HUT, count=99)).batch(["b", "c"])
    with pytest.raises(ValueError, match=r"^Vaults, seed 7: found no site for a vault: widen where"):
        Cave(40, 30).then(Vaults(HUT, where=X < 3)).generate(7)
    with pytest.raises(ValueError, match="6x6 is too small for a 5x3 vault"):
        Cave(6, 6).then(Vaults(HUT))
    with pytest.raises(ValueError, match="9x9 is too small for 99 vaults"):
        Cave(9, 9).then(Vaults(HUT, count=99))


def test_an_endless_world_says_what_to_change():
    with pytest.raises(ValueError, match="give it a spacing"):
        EndlessCave().then(Vaults(HUT)).window(0, 0, 9, 9)
    with pytest.raises(ValueError, match="put it before"):
        EndlessCave().then(Vaults(HUT, spacing=50), Connect()).window(0, 0, 9, 9)


@pytest.mark.parametrize("entry", entries("vaults.jsonl"), ids=lambda entry: entry["fields"]["recipe"])
def test_the_map_is_unchanged(entry):
    assert digest(entry) == entry["sha256"]


@pytest.mark.parametrize(("width", "height"), [(3, 70), (70, 3), (5, 5)])
@pytest.mark.parametrize("corner", [1, 61, 64, 129])
def test_a_site_is_found_if_it_is_just_large_enough(width, height, corner):
    cells = np.ones((200, 200), bool)
    cells[corner : corner + height, corner : corner + width] = False
    vaults = Vaults("/".join(["#" * height] * width), where=Floor)
    assert np.array_equal(Sketch(cells).then(vaults).generate(7).layers["vault"], ~cells)
    cells[corner, corner] = True
    with pytest.raises(ValueError, match="found no site"):
        Sketch(cells).then(vaults).generate(7)


def test_a_long_search_can_be_stopped_and_keeps_no_memory(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    def place(self, planes, *rest, usual=Vaults._place):
        seen.append(weakref.ref(planes[0]))
        return usual(self, planes, *rest)

    seen = []
    monkeypatch.setattr(Vaults, "_place", place)
    monkeypatch.setattr("fastgen.core.threads.stop_if_failed", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Sketch(np.ones((200, 200), bool)).then(Vaults(HUT)).generate(7)  # No floor is near, so it tries every site.
    gc.collect()
    assert seen[0]() is None
