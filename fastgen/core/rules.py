"""Rules for smoothing: what a cell becomes, from counts of the walls around it."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastgen.core.checks import bad_type, bad_value, whole

DEFAULT_RULE = "B5678/S45678"
MAX_KERNEL_SIDE = 63
MAX_WEIGHT = 100_000  # so that any count fits in 32 bits
MAX_KERNELS = 16
MAX_COMBINATIONS = 2**20

Border = Literal["wall", "floor", "wrap", "ring", "keep"]
Update = Literal["synchronous", "sequential", "by-row"]
BORDERS = get_args(Border)
UPDATES = get_args(Update)

Kernel = tuple[tuple[int, ...], ...]
NEIGHBOURS: Kernel = ((1, 1, 1), (1, 0, 1), (1, 1, 1))
OWN: Kernel = ((1,),)


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """What a cell becomes, from its count of wall neighbours. For several counts, see `Rule.where`.

    Args:
        born: The counts at which floor turns to wall.
        survive: The counts at which wall stays.
        kernel: `[dy, dx]` weights: odd-sized, whole numbers, centred on the cell, and not flipped. Without it,
            each of the eight neighbours counts once.

    >>> Rule.parse("b3/s23") == Rule(born=[3], survive=[2, 3])
    True
    """

    # Every rule is kept in one form. Imagine a list of all combinations of its kernels' counts, in which the last
    # kernel's count changes fastest. The outcome starts as floor, and flips at each position in `flips`. In a rule of
    # born and survive, the first kernel is the cell itself.
    kernels: tuple[Kernel, ...]
    flips: tuple[int, ...]

    def __init__(self, born: Iterable[int], survive: Iterable[int], kernel: ArrayLike | None = None) -> None:
        weights = NEIGHBOURS if kernel is None else _checked_kernel(kernel)
        counts = counts_of(weights)
        walls = {count - counts[0] for count in _checked_counts("born", born, counts)}
        walls |= {len(counts) + count - counts[0] for count in _checked_counts("survive", survive, counts)}
        flips = (walls ^ {place + 1 for place in walls}) - {2 * len(counts)}
        vars(self).update(kernels=(OWN, weights), flips=tuple(sorted(flips)))

    @staticmethod
    def where(test: Callable[..., Any], *kernels: ArrayLike) -> "Rule":
        """A cell becomes wall where `test` is true, and floor elsewhere.

        Args:
            test: Gets an array of wall counts for each kernel. It is called once, on all possible counts, so the
                rule is plain data.
            kernels: Weights, as for `Rule`. `[[1]]` counts the cell itself.

        >>> Rule.where(lambda block: block >= 5, np.ones((3, 3))).reach
        1
        """
        weights = _checked_kernels(kernels)
        counts = np.meshgrid(*(np.array(counts_of(each)) for each in weights), indexing="ij")
        if not callable(test):
            raise bad_type("test", test, "should be a function, such as lambda count: count >= 5")
        try:
            walls = np.asarray(test(*counts))
        except (ValueError, TypeError) as error:
            arrays = "1 array" if len(counts) == 1 else f"{len(counts)} arrays"
            hint = f"it gets {arrays} of counts; join comparisons with & and |"
            raise type(error)(f"the rule's test failed ({error}): {hint}") from error
        if walls.dtype != np.bool_ or walls.shape not in ((), counts[0].shape):
            raise bad_type(
                "test", test, f"gave {walls.dtype} of shape {walls.shape}: should give a bool for each count"
            )
        flips = np.flatnonzero(np.diff(np.broadcast_to(walls, counts[0].shape).ravel(), prepend=False))
        return _from_table(weights, flips.tolist())

    @staticmethod
    @lru_cache
    def parse(text: str) -> "Rule":
        """Read a rule from what `str` gives: B/S notation, "two-radius", or a JSON object."""
        with suppress(json.JSONDecodeError):
            if isinstance(data := json.loads(text), dict):
                return as_rule(data)
        if text.strip().lower() == "two-radius":
            return TWO_RADIUS
        if not (match := re.fullmatch(r"B([0-8]*)/S([0-8]*)", text.strip().upper())):
            raise bad_value(
                "rule", text, f"should look like {DEFAULT_RULE!r}, with counts from 0 to 8, or be 'two-radius'"
            )
        return Rule(map(int, match[1]), map(int, match[2]))

    @cached_property
    def born(self) -> tuple[int, ...]:
        return self._wall_counts(own=0)

    @cached_property
    def survive(self) -> tuple[int, ...]:
        return self._wall_counts(own=1)

    @property
    def kernel(self) -> Kernel | None:
        return None if self.is_on_neighbours else self.kernels[-1]

    @cached_property
    def is_on_neighbours(self) -> bool:
        """Whether B/S notation can spell it."""
        return self.kernels == (OWN, NEIGHBOURS)

    @cached_property
    def is_majority(self) -> bool:
        """Whether this is the default rule, which has faster kernels of its own."""
        return self == Rule.parse(DEFAULT_RULE)

    @cached_property
    def reach(self) -> int:
        """How far a cell sees in one pass."""
        return max(max(len(kernel), len(kernel[0]), 3) for kernel in self.kernels) // 2

    @cached_property
    def cost(self) -> int:
        """Roughly the time of a pass, in passes of the default rule."""
        return max(sum(abs(weight).bit_length() for kernel in self.kernels for row in kernel for weight in row) // 8, 1)

    def table(self) -> NDArray[np.bool_]:
        """The outcomes, with an axis for each kernel that starts at its lowest count."""
        shape = [len(counts_of(kernel)) for kernel in self.kernels]
        return (np.searchsorted(self.flips, np.arange(math.prod(shape)), "right") % 2 == 1).reshape(shape)

    def _wall_counts(self, own: int) -> tuple[int, ...]:
        """The counts at which a cell becomes wall, if it is floor now (`own` is 0) or wall (`own` is 1)."""
        if not self._is_born_and_survive:
            raise AttributeError("a rule on other counts has no born and survive")
        counts = counts_of(self.kernels[1])
        ends = [max(flip - own * len(counts), 0) for flip in (*self.flips, 2 * len(counts))]
        return tuple(count for start, stop in zip(ends[::2], ends[1::2], strict=False) for count in counts[start:stop])

    @property
    def _is_born_and_survive(self) -> bool:
        return len(self.kernels) == 2 and self.kernels[0] == OWN

    def __str__(self) -> str:
        if self.is_on_neighbours:
            return f"B{''.join(map(str, self.born))}/S{''.join(map(str, self.survive))}"
        if self == TWO_RADIUS:
            return "two-radius"
        names = ("born", "survive", "kernel") if self._is_born_and_survive else ("kernels", "flips")
        return json.dumps({name: getattr(self, name) for name in names}, separators=(",", ":"))

    def __repr__(self) -> str:
        if self._is_born_and_survive:
            return f"Rule(born={self.born}, survive={self.survive}, kernel={self.kernel})"
        return f"Rule.parse({str(self)!r})"


def as_rule(rule: object) -> Rule:
    if isinstance(rule, str):
        return Rule.parse(rule)
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, dict):
        raise bad_type("rule", rule, f"should be a Rule or a string such as {DEFAULT_RULE!r}")
    if rule.keys() - {"kernel"} == {"born", "survive"}:
        return Rule(**rule)
    if rule.keys() == {"kernels", "flips"} and all(isinstance(each, list) for each in rule.values()):
        return _from_table(_checked_kernels(rule["kernels"]), rule["flips"])
    raise bad_value("rule", rule, "should have the keys born, survive and kernel, or be the text of str(rule)")


def counts_of(kernel: Kernel) -> range:
    """Every count that a kernel can give, from the lowest to the highest."""
    weights = [weight for row in kernel for weight in row]
    return range(sum(min(weight, 0) for weight in weights), sum(max(weight, 0) for weight in weights) + 1)


def _from_table(kernels: tuple[Kernel, ...], flips: list[int]) -> Rule:
    """Make a rule from the form in which it is kept."""
    places = range(math.prod(len(counts_of(kernel)) for kernel in kernels))
    rule = object.__new__(Rule)
    vars(rule).update(kernels=kernels, flips=tuple(sorted(_checked_counts("flips", flips, places))))
    return rule


def _checked_counts(name: str, counts: object, possible: range) -> set[int]:
    if isinstance(counts, str) or not isinstance(counts, Iterable):
        raise bad_type(name, counts, "should be several counts, such as [5, 6, 7, 8]")
    return {whole(name, count, possible[0], possible[-1]) for count in counts}


def _checked_kernels(kernels: Sequence[ArrayLike]) -> tuple[Kernel, ...]:
    if not 1 <= len(kernels) <= MAX_KERNELS:
        raise ValueError(f"a rule has 1 to {MAX_KERNELS} kernels, such as np.ones((3, 3)), and not {len(kernels)}")
    weights = tuple(map(_checked_kernel, kernels))
    if (combinations := math.prod(len(counts_of(each)) for each in weights)) > MAX_COMBINATIONS:
        raise ValueError(
            f"these kernels have {combinations:,} combinations of counts: should have at most {MAX_COMBINATIONS:,}"
        )
    return weights


def _checked_kernel(kernel: ArrayLike) -> Kernel:
    weights = np.asarray(kernel)
    if weights.ndim != 2 or any(side % 2 == 0 or side > MAX_KERNEL_SIDE for side in weights.shape):
        raise ValueError(
            f"kernel has shape {weights.shape}: should be 2-D, with odd sides of at most {MAX_KERNEL_SIDE}"
        )
    if weights.dtype.kind not in "biuf" or not np.array_equal(
        weights, weights.astype(float).round().clip(-MAX_WEIGHT, MAX_WEIGHT)
    ):
        raise bad_value("kernel", kernel, f"should hold whole numbers within ±{MAX_WEIGHT}")
    return tuple(map(tuple, weights.astype(int).tolist()))


_ROUNDED_BLOCK = [[0, 1, 1, 1, 0], *[[1] * 5] * 3, [0, 1, 1, 1, 0]]
TWO_RADIUS = Rule.where(lambda near, far: (near >= 5) | (far <= 2), np.ones((3, 3)), _ROUNDED_BLOCK)
