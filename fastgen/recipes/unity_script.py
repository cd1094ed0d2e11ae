"""The Unity cave script's stages, for `fastgen.unity` and the `UnityCave` recipe."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.core.packing import Bits, Cells, unpack
from fastgen.core.rules import DEFAULT_RULE, Rule
from fastgen.core.seeds import Seed, seed_text
from fastgen.kernels.automaton.rule_logic import rule_words

_MAJORITY = rule_words(Rule.parse(DEFAULT_RULE))


def string_hashes(seeds: Sequence[Seed]) -> NDArray[np.int32]:
    """The hash that Unity gives to each seed's text."""
    if isinstance(seeds, range) and max(abs(seeds.start), abs(seeds.stop)) < 2**64:
        texts = "\0".join(map(str, seeds))
    else:
        texts = "\0".join([seed_text(seed).partition("\0")[0] for seed in seeds])  # A NUL ends the hash.
    hashes = np.empty(len(seeds), np.int32)
    if seeds:
        units = np.frombuffer(f"{texts}\0".encode("utf-16-le", "surrogatepass"), np.uint16)
        kernels.automaton.dotnet.hash_strings(hashes, units)
    return hashes


def script_columns(width: int, height: int, seed: Seed, percent: int, steps: int) -> Cells:
    """The script's cave for one seed, indexed `[x, y]` as in the script."""
    lines = kernels.automaton.dotnet.script_lines(width, height, string_hashes([seed])[0], percent, steps, _MAJORITY)
    return unpack(np.ascontiguousarray(lines[1:-1, 1:-1]), height)


def script_caves(out: Bits, width: int, seeds: Sequence[Seed], percent: int) -> None:
    kernels.automaton.dotnet.script_caves(out, width, string_hashes(seeds), percent, _MAJORITY)
