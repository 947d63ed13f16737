"""The manual's C comes from files that are built and run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def squeezed(code):
    return re.sub(r"\s+", "", code)


@by_page
def test_c_snippets_are_real_code(page):
    files = [*ROOT.glob("docs/examples/*.c"), *ROOT.glob("src/**/*.c"), *ROOT.glob("tests/*/*.c")]
    sources = [squeezed(file.read_text()) for file in files]
    snippets = re.findall(r"```c\n(.*?)```", page.read_text(), re.DOTALL)
    assert [code for code in snippets if not any(squeezed(code) in s for s in sources)] == []


@by_page
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists():
            broken.append(path)
        elif anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            if anchor not in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]:
                broken.append(f"{path}#{anchor}")
    assert broken == []
