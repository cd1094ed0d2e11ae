import doctest
import importlib
import inspect
import pydoc
import re

import numpy as np
import pytest

import fastgen
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import RECIPES, STAGES
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (target := page.parent / path).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower().replace(",", "")


def test_every_public_name_and_keyword_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    names = {
        *fastgen.__all__,
        *fastgen.stages.__all__,
        *fastgen.fields.__all__,
        *(name for kind in (*RECIPES.values(), *STAGES.values()) for name in parameters(kind)),
    }
    assert not {name for name in names if name not in text}


WITH_EXAMPLES = [
    path for path in sorted(ROOT.glob("fastgen/**/*.py")) if re.search(r"(?m)^ *>>>", path.read_text("utf-8"))
]
MODULES = (
    fastgen,
    fastgen.stages,
    fastgen.pipeline,
    fastgen.recipes,
    fastgen.unity,
    fastgen.directions,
    fastgen.reference,
)
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in MODULES
    for name in module.__all__
    if callable(getattr(module, name))
}


@pytest.mark.usefixtures("in_scratch_folder")
@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_the_docstrings_examples_run(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
    failed, attempted = doctest.testmod(module, extraglobs={"fastgen": fastgen, "np": np})
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_explains_its_parameters_and_has_an_example(name):
    text, prompt, _ = PUBLIC[name].__doc__.partition(">>> ")
    assert prompt
    assert not [each for each in inspect.signature(PUBLIC[name]).parameters if not re.search(rf"\b{each}\b", text)]


def test_help_is_about_the_recipe():
    text = pydoc.plain(pydoc.render_doc(fastgen.Cave))
    assert "Cave(width,height,*,fill=0.45,steps=5," in re.sub(r"[\s|]", "", text)  # Python 3.13 breaks it into lines
    assert "fill: Share of walls in the noise" in text
    assert not re.search("Validator|__pydantic", text)
