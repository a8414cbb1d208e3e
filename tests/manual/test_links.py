"""The manual's links lead somewhere, and the README's index leads to every page."""

import re

import pytest

from tests.support.environment import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("schemes/*/README.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_has_a_target(page):
    for name, anchor in links(page):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_architecture_names_only_files_that_exist():
    names = re.findall(r"`([\w./-]+(?:\.py|\.sql|/))`", prose(ROOT / "docs/architecture.md"))
    places = (ROOT, ROOT / "harness", ROOT / "harness/results", ROOT / "tests/released")
    assert len(names) > 20
    assert [name for name in names if not any((at / name).exists() for at in places)] == []


def test_the_readme_leads_to_every_page():
    readme = ROOT / "README.md"
    assert not set(PAGES) - {readme, *(ROOT / name for name, _ in links(readme))}
