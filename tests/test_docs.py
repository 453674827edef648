"""The manual, checked against the program."""

import re
from pathlib import Path

import pytest

from guesthouse.desk.desk import diagram

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fenced(language):
    page = (ROOT / "docs" / "how-it-works.md").read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_picture_of_the_graph_is_the_compiled_graphs():
    assert fenced("mermaid").split() == diagram().mermaid.split()


def test_the_python_example_runs(capsys):
    exec(fenced("python"))
    assert "฿1,500" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["how-it-works.md", "changing-the-code.md"])
def test_every_module_that_a_guide_to_the_code_names_exists(page):
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / page).read_text("utf-8"))
    modules = [path.as_posix() for top in ("guesthouse", "tests") for path in (ROOT / top).rglob("*.py")]
    assert [name for name in named if not any(each.endswith(f"/{name}") for each in modules)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
