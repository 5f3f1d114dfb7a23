"""What the docs show must run, and where they point must exist."""

import doctest
import re
import subprocess
import sys

import pytest

from tests.samples import FIXTURES, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_examples_of_the_python_api(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile("docs/api.md", module_relative=False)
    assert (failed, attempted > 10) == (0, True)


@pytest.mark.slow
def test_the_pytest_recipe_gives_a_test_for_each_picture(tmp_path):
    recipe = re.search(r"```python\n(.*?)```", (ROOT / "docs/fixtures.md").read_text(), re.DOTALL)[1]
    (tmp_path / "test_mine.py").write_text(recipe)
    (tmp_path / "my-dice").mkdir()
    labels = [
        f'{{"file": "{FIXTURES}/roll-3-5.jpg", "dice": "blue {b}, white {w}"}}' for b, w in ("35", "53")
    ]
    (tmp_path / "my-dice/labels.jsonl").write_text("\n".join(labels))
    said = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "1 failed, 1 passed" in said and "swapped" in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
