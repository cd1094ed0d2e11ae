"""The worlds and the levels of the manual, which the page offers as starting points."""

from fastgen.fields import Chance, Clouds, Distance, Floor, Marked, Near, Radius, Room, Wall, Y
from fastgen.recipes.cave import Cave, EndlessCave
from fastgen.recipes.recipe import Recipe
from fastgen.recipes.room_dungeon import EndlessRooms, RoomDungeon
from fastgen.recipes.terrain import Terrain
from fastgen.stages import Connect, Gate, Obstacle, Overlay, Paint, Pick, Roads, Scatter, Shortcuts, Vaults

SEED = 7


def examples() -> dict[str, Recipe]:
    return {
        "Halls and warrens": _halls(),
        "A mine from the side": _mine(),
        "An island": _island(),
        "An island with roads": _island_with_roads(),
        "A world of biomes": _biomes(),
        "A furnished level": _level(),
        "A dungeon floor": _floor(),
    }


def _halls() -> Recipe:
    return EndlessCave(fill=0.32 + 0.32 * Clouds(140), min_wall=20, zoom=1, connect=True)


def _mine() -> Recipe:
    sky = Y < 20 + 40 * Clouds(80, octaves=4)  # noqa: SIM300
    return Cave(600, 300, fill=0.7 - 0.0008 * Y, min_floor=15, zoom=1).then(
        Paint("floor", sky | (abs(Clouds(70) - 0.5) < 0.045)),
        Paint("sky", sky),
        Paint("grass", Wall & Near(sky, 2)),
        Paint("gold", Wall & (Clouds(5) < 0.0003 * Y - 0.02)),
        Paint("water", Floor & (Y > 245)),
    )


def _island() -> Recipe:
    height = Clouds(70, octaves=5) + 0.9 - 2 * Radius
    return Terrain(600, 300, walls=height < 0).then(
        Paint("sea", Wall),
        Paint("water", Wall & (height > -0.2)),
        Paint("grass", Floor),
        Paint("sand", Floor & (Near(Wall, 1) | (height < 0.07))),
        Paint("forest", (height > 0.15) & (Clouds(18) < 0.4)),
    )


def _island_with_roads() -> Recipe:
    height = Clouds(70, octaves=5) + 1 - 2 * Radius
    river = Marked("river")
    return Terrain(400, 240, walls=height < 0).then(
        Paint("sea", Wall),
        Paint("grass", Floor),
        Paint("sand", Floor & (Near(Wall, 1) | (height < 0.07))),
        Paint("forest", (height > 0.15) & (Clouds(18) < 0.4)),
        Scatter("spring", spacing=40, where=height > 0.7),
        Roads("spring", to=Wall, cost=1 + 30 * Clouds(8, salt=1), name="river"),
        Scatter("town", spacing=45, clearance=5, where=~Near(river, 4)),
        Roads("town", cost=1 + 6 * Clouds(14) + 4 * Marked("forest") + 30 * river),
        Paint("bridge", Marked("road") & river),
        Paint("houses", Near(Marked("town"), 2)),
    )


def _biomes() -> Recipe:
    grottoes = EndlessCave(fill=0.44, steps=9).then(Paint("moss", Floor))
    ruins = EndlessRooms().then(Paint("sand", Floor))
    climate = Clouds(200)
    return EndlessCave(fill=0.52).then(Overlay(grottoes, climate > 0.7), Overlay(ruins, climate < 0.3), Connect())


def _level() -> Recipe:
    inside = Room & ~Near(Wall, 1)
    steps = Distance("start")
    danger = Chance(0.0004 * (steps - 15))
    return RoomDungeon(80, 50, loops=0.3).then(
        Vaults("#######/#$...$#/#.#$#.#/#.....#/###.###", legend={"$": "gold"}),
        Pick("start", where=inside & (Distance("gold") > 30)),
        Pick("exit", where=inside, best=steps),
        Scatter("monster", spacing=3, where=danger),
        Pick("key", where=inside, best=Distance(Marked("start") | Marked("exit"))),
    )


def _floor() -> Recipe:
    steps = Distance("start")
    return Cave(80, 45, fill=0.54, min_floor=12).then(
        Overlay(RoomDungeon(80, 45), where=Clouds(40) < 0.5),
        Connect(),
        Shortcuts(),
        Obstacle("lava", Clouds(12) < 0.15, crossing="bridge"),
        Pick("start"),
        Pick("exit", best=steps),
        Gate("gate", key="key"),
        Scatter("monster", spacing=6, where=steps > 12),
    )
