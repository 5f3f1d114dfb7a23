"""What the docs show must run, and where they point must exist."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from firmware.cli.arguments import parser
from firmware.storage.history import COLUMNS
from tests.samples import FIXTURES, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_recipe_pipes_each_throw_into_a_script(tmp_path):
    page = (ROOT / "docs/commands.md").read_text()
    script, command = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "sh"))
    (tmp_path / "totals.py").write_text(script)
    (tmp_path / "fixtures").symlink_to(FIXTURES)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    said = subprocess.check_output(
        command.replace("bluesday", "python3 -m firmware", 1),
        shell=True,
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        text=True,
        env={**os.environ, "PATH": path, "PYTHONPATH": str(ROOT)},
    )
    assert said == "You threw 8\n" * 2


def test_every_command_is_listed_with_all_its_flags():
    rows = (ROOT / "docs/commands.md").read_text().split("\n## ")[0].splitlines()
    for name, command in parser()._subparsers._group_actions[0].choices.items():
        (row,) = (row for row in rows if re.match(rf"\| [^|]*`{name}\b", row))
        flags = set(re.findall(r"--[a-z-]+", command.format_usage())) - {"--json"}
        assert flags <= set(re.findall(r"--[a-z-]+", row)), name


def test_the_csvs_columns_are_listed():
    assert re.findall(
        r"`(\w+)`", (ROOT / "docs/history.md").read_text().split("columns are")[1].split(".")[0]
    ) == [*COLUMNS, "dates", "plan"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
