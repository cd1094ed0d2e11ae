"""How a new tunnel should look, so that it matches the ways that a map already has."""

from typing import NamedTuple

from fastgen.pipeline.chain import Chain


class Look(NamedTuple):
    girth: int  # This is the tunnel's width, in cells.
    wanders: bool  # If not, it runs straight.
    pitch: int = 0  # In a maze, the posts of the walls are this far apart.


def look_after(earlier: Chain) -> Look:
    """Tunnels run straight among a generator's corridors. They wander elsewhere, and are wider on a zoomed map."""
    corridors = earlier.source and earlier.source.straight_ways
    zoom = earlier.enlargement
    if not corridors or zoom > 1:
        return Look(min(zoom.bit_length(), 3), wanders=True)
    # In a maze, this girth opens a wall from post to post.
    girth = 2 * corridors.width - 1 if corridors.pitch else corridors.width
    return Look(girth, wanders=False, pitch=corridors.pitch)
