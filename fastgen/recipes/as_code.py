"""The Python line and the command that make a map again.

>>> from fastgen import Cave
>>> request = Request.checked(Cave(80, 50, connect=True), seed="my cave")
>>> print(python_line(request))
fastgen.Cave(80, 50, connect=True).generate(seed='my cave')
>>> print(command_line(request))
fastgen cave 80x50 --connect --seed 'my cave'
"""

import re
import shlex

from fastgen import stages
from fastgen.core.seeds import Seed, seed_text
from fastgen.fields.text import QUOTED, names
from fastgen.pipeline.declaration import parameters, positional
from fastgen.recipes.as_data import RECIPES, is_portable
from fastgen.recipes.as_text import field_texts, flag, stage_text
from fastgen.recipes.request import Request

_UNTYPABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_QUOTED_OR_NAME = re.compile(rf"{QUOTED}|\w+")


def python_line(request: Request) -> str:
    recipe = _with_modules(repr(request.recipe))
    if request.is_batch:
        seeds = request.seeds
        listed = repr(seeds) if isinstance(seeds, range) else f"[{', '.join(map(_literal, seeds))}]"
        return f"{recipe}.batch({listed})"
    if request.window:
        return f"{recipe}.window({', '.join(map(str, request.window))}, seed={_literal(request.seeds[0])})"
    return f"{recipe}.generate(seed={_literal(request.seeds[0])})"


def command_line(request: Request) -> str | None:
    """The command for a POSIX shell, or None if only Python can say it, as with a list of seeds."""
    if not is_portable(request.recipe):
        return None
    base, *added = request.recipe.parts
    seeds = request.seeds
    fields = field_texts(base)
    words = base.command.split()
    if by_position := [fields.pop(name) for name in positional(type(base))]:
        words.insert(1, "x".join(by_position))
    for name, text in fields.items():
        if parameters(type(base))[name]["type"] != "boolean":
            words += [f"--{flag(name)}", text]
        else:
            words.append(f"--{flag(name)}" if text == "true" else f"--no-{flag(name)}")
    for stage in added:
        words += ["--then", stage_text(stage)]
    if request.window:
        words += ["--window", "{},{},{}x{}".format(*request.window)]
    if not request.is_batch:
        words += ["--seed", seed_text(seeds[0])]
    elif isinstance(seeds, range) and seeds and seeds.step == 1:
        words += ["--seeds", f"{seeds.start}:{seeds.stop}"]
    else:
        return None
    line = shlex.join(["fastgen", *words])
    return None if _UNTYPABLE.search(line) else line


def _with_modules(code: str) -> str:
    """`code`, with the module before each recipe, rule, stage, field and mask that it names outside quotes."""
    modules = dict.fromkeys([*RECIPES, "Rule"], "fastgen.")
    modules |= dict.fromkeys(dir(stages), "fastgen.stages.") | dict.fromkeys(names(), "fastgen.fields.")
    return _QUOTED_OR_NAME.sub(lambda found: modules.get(found[0], "") + found[0], code)


def _literal(seed: Seed) -> str:
    text = seed_text(seed)
    return text if isinstance(seed, int) and len(text) < 100 else repr(text)  # Python refuses very long numbers.
