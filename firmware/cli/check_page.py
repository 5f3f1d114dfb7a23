"""The page of pictures that `check --annotate` writes."""

from collections.abc import Sequence
from html import escape
from itertools import count
from pathlib import Path
from urllib.parse import quote

from firmware.storage.files import copy_number, save
from firmware.storage.fixtures import Checked, Verdict

HEAD = """<!doctype html>
<meta name="generator" content="bluesday check">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Bluesday: checked pictures</title>
<style>
body { margin: 16px; font: 16px/1.4 system-ui, sans-serif; }
pre { overflow-x: auto; }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)); gap: 16px; }
figure { margin: 0; overflow-wrap: anywhere; }
img { width: 100%; }
.wrong b { color: #b3261e; } .refused b { color: #8a4b00; } .right b { color: #1f6b3c; }
</style>
<h1>Checked pictures</h1>
"""


def write_page(folder: Path, summary: str, done: Sequence[tuple[Checked, Path | None]]) -> Path:
    """Write the page and return its path. It replaces only a page that it wrote before."""
    figures = (
        f'<figure class="{checked.verdict}"><img src="{quote(bytes(picture.relative_to(folder)))}" alt="" '
        f'loading="lazy"><figcaption><b>{checked.verdict.capitalize()}</b> {escape(checked.label.file)}<br>'
        f"Labelled {checked.label}. {escape(checked.why)}</figcaption></figure>\n"
        for checked, picture in sorted(done, key=lambda pair: list(Verdict).index(pair[0].verdict))
        if picture
    )
    paths = (copy_number(folder / "index.html", number) for number in count(1))
    path = next(path for path in paths if not path.exists() or HEAD[:60].encode() in path.read_bytes())
    page = f"{HEAD}<pre>{escape(summary)}</pre>\n<main>\n{''.join(figures)}</main>\n"
    save(path, page.encode(errors="replace"))
    return path
