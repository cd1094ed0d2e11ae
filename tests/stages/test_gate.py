"""Gates and keys, checked by scipy's flood fill."""

import numpy as np
import pytest
from scipy import ndimage

import fastgen
from fastgen import Cave, EndlessCave, Maze, RoomDungeon, Sketch
from fastgen.fields import Distance, Marked, X, Y
from fastgen.stages import Connect, Paint, Pick, Scatter, Smooth, Stamp, Zoom
from fastgen.stages.gate import Gate

DIAGONALLY = np.ones((3, 3))
SOURCES = {
    "cave": Cave(80, 45, fill=0.54, connect=True),
    "dungeon": RoomDungeon(80, 45),
    "maze": Maze(41, 31),
}
each_source = pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)


def mask_of(level, *names):
    mask = np.zeros_like(level.floor)
    for name in names:
        mask[*level.places[name].T[::-1]] = True
    return mask


def reached(level, shut, structure=None):
    labels, _ = ndimage.label(level.floor & ~shut, structure)
    return labels == labels[mask_of(level, "start")][0]


def check_gate(level, name="gate", key="key"):
    gate = mask_of(level, name)
    spans = np.ptp(level.places[name], axis=0)
    assert sorted(spans) == [0, gate.sum() - 1]
    assert gate.sum() <= 3
    assert not reached(level, gate, DIAGONALLY)[mask_of(level, "exit")].any()
    assert reached(level, gate)[mask_of(level, key)].tolist() == [True]
    assert reached(level, np.zeros_like(gate))[mask_of(level, "exit")].all()
    assert (mask_of(level, *level.places) & level.floor).sum() == sum(map(len, level.places.values()))


def play(level, keys_by_gate):
    """Spend a key on each gate that is met, until none opens. Returns how many opened, if that led to the exit."""
    shut = mask_of(level, *keys_by_gate)
    gates, _ = ndimage.label(shut, DIAGONALLY)
    spent = dict.fromkeys(keys_by_gate.values(), 0)
    while not (seen := reached(level, shut))[mask_of(level, "exit")].any():
        (met,) = np.unique(gates[ndimage.binary_dilation(seen) & shut])
        (key,) = (key for name, key in keys_by_gate.items() if mask_of(level, name)[gates == met].any())
        spent[key] += 1
        assert seen[mask_of(level, key)].sum() >= spent[key]
        shut &= gates != met
    return sum(spent.values())


def between(picture, start, exit):
    picks = (
        Pick(name, where=(abs(X - x) < 1) & (abs(Y - y) < 1)) for name, (x, y) in (("start", start), ("exit", exit))
    )
    return Sketch(picture).then(*picks, Gate())


@each_source
def test_the_key_can_be_reached_and_the_exit_cannot(source):
    for level in source.then(Gate()).batch(range(60)):
        check_gate(level)


def test_noise_with_diagonal_gaps_and_no_border():
    random = np.random.default_rng(1)
    made = 0
    for _ in range(40):
        walls = random.random((random.integers(8, 14), random.choice([20, 64, 70]))) < 0.42
        try:
            level = Sketch(walls).then(Gate()).generate(0)
        except ValueError as error:
            assert "found no" in str(error)  # noqa: PT017
        else:
            check_gate(level)
            made += 1
    assert made > 10


@each_source
@pytest.mark.parametrize("names", [[("gate", "key")] * 3, [("red", "ruby"), ("blue", "opal"), ("green", "jade")]])
def test_three_gates_open_in_turn(source, names):
    for level in source.then(*(Gate(name, key=key) for name, key in names)).batch(range(25)):
        assert play(level, dict(names)) == 3
        assert mask_of(level, *level.places).sum() == sum(map(len, level.places.values()))


@each_source
def test_most_seeds_keep_their_map_and_its_ends_and_get_a_fair_gate(source):
    fair = 0
    for plain, level in zip(source.batch(range(50)), source.then(Gate()).batch(range(50)), strict=True):
        if np.array_equal(plain.walls, level.walls):
            start, exit = fastgen.endpoints(plain)
            assert [level.places[name].tolist() for name in ("start", "exit")] == [[list(start)], [list(exit)]]
            steps = fastgen.distances(level, fastgen.shortest_path(level, start, exit))
            share = reached(level, mask_of(level, "gate")).sum() / level.floor.sum()
            fair += share > 1 / 3 and steps[mask_of(level, "key")][0] >= 5
    assert fair >= 40


def test_it_prefers_a_door():
    in_doors = 0
    for level in RoomDungeon(80, 45).then(Gate()).batch(range(50)):
        (x, y), (right, bottom) = level.places["gate"][[0, -1]]
        in_doors += [x, y, right - x + 1, bottom - y + 1] in level.doors.tolist()
    assert in_doors >= 45


def test_it_keeps_the_ends_that_were_picked_and_keeps_off_other_places():
    ends = Pick("start"), Pick("exit", best=Distance("start"))
    for level in RoomDungeon(80, 45).then(*ends, Scatter("rat", spacing=2), Gate()).batch(range(30)):
        assert len(level.places["start"]) == len(level.places["exit"]) == 1
        check_gate(level)


def test_it_keeps_out_of_set_pieces():
    hall = Stamp("/".join(["." * 12] * 31), at=(14, 0))
    for level in Maze(41, 31).then(hall, Gate()).batch(range(30)):
        check_gate(level)
        assert not mask_of(level, *level.places)[:, 14:26].any()


def test_a_diagonal_gap_spoils_a_site():
    tight = "....#..../........./....#..../....#..../....#...."
    leaky = "....#..../........./....#..../....#..../...#....."
    assert between(tight, (0, 1), (8, 1)).generate().places["gate"].tolist() == [[4, 1]]
    with pytest.raises(ValueError, match="no site for 'gate'"):
        between(leaky, (0, 1), (8, 1)).generate()


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Sketch("###").then(Gate()), "no way from the start"),
        (between("..#..", (0, 0), (4, 0)), "connect the floor first"),
        (Sketch(np.zeros((9, 9), bool)).then(Gate()), "no site for 'gate'"),
        (Sketch(".").then(Gate()), "no site for 'gate'"),
        (Sketch(".........").then(Gate()), "no free cell for 'key'"),
    ],
)
def test_a_hopeless_map_says_why(recipe, message):
    with pytest.raises(ValueError, match=message):
        recipe.generate(0)


def test_a_map_is_the_same_alone_and_in_a_batch():
    recipe = Cave(60, 40, fill=0.48).then(Gate())
    for seed, level in enumerate(recipe.batch(range(12))):
        alone = recipe.generate(seed)
        assert np.array_equal(alone.walls, level.walls)
        assert all(np.array_equal(alone.places[name], cells) for name, cells in level.places.items())


@pytest.mark.parametrize("stage", [Smooth(), Connect(), Zoom(), Paint("wall", X < 3), Stamp("#")], ids=repr)
def test_no_later_stage_may_change_cells(stage):
    with pytest.raises(ValueError, match="could undo Gate"):
        RoomDungeon(80, 45).then(Gate(), stage).generate(0)


def test_later_stages_know_its_names():
    later = Paint("glow", Marked("key")), Scatter("rat", spacing=5, where=Distance("start") > 9)
    level = RoomDungeon(80, 45).then(Gate(), *later).generate(0)
    check_gate(level)
    assert np.array_equal(level.layers["glow"], mask_of(level, "key"))


@pytest.mark.parametrize("names", [{"name": "exit"}, {"key": "start"}, {"key": "gate"}, {"name": "a b"}])
def test_names_that_would_clash_are_refused(names):
    with pytest.raises(ValueError, match="name"):
        Gate(**names)


def test_an_endless_world_is_refused():
    with pytest.raises(ValueError, match="every way from the start"):
        EndlessCave().then(Gate()).window(0, 0, 9, 9, seed=0)
