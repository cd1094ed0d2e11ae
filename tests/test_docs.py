import re

import pytest

import fastgen
from fastgen.recipes.fields import RECIPES, parameters
from tests.examples import examples, run
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.usefixtures("in_scratch_folder")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page):
    if not (found := examples(page)):
        pytest.skip("needs a GPU")
    for example in found:
        run(*example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (target := page.parent / path).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_every_public_name_and_keyword_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    names = {*fastgen.__all__, *(name for kind in RECIPES.values() for name in parameters(kind))}
    assert not {name for name in names if name not in text}
