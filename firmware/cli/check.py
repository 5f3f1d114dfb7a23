"""`bluesday check`, and the page of pictures that it can write."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import quote

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.cli.photos import Drawings
from firmware.core.results import in_words
from firmware.errors import InputError
from firmware.storage.calibration import usable_calibration
from firmware.storage.files import Home, copy_number, save
from firmware.storage.fixtures import Checked, Verdict, check_photo, faces_read
from firmware.storage.labels import LABELS, load_labels
from firmware.storage.owners_reader import OwnersReader
from procedure.dice import FACES
from vision.media.photos import open_photo
from vision.results import Reading, values_of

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


def check(args: Namespace, console: Console) -> None:
    labels, settings = load_labels(args.folder), settings_for(args)
    reader = OwnersReader(Home.find(), settings.dice)
    if not labels:
        raise InputError(f"{args.folder / LABELS} has no labels. Add some with `bluesday record`.")
    calibration, drawings = usable_calibration(Home.find().calibration), Drawings(args.annotate, console)
    calibration = replace(calibration, tray=calibration.tray or settings.tray)
    done: list[tuple[Checked, Path | None]] = []
    for label in console.progress(labels):
        path = args.folder / label.file
        try:
            checked = check_photo(photo := open_photo(path), label, reader, settings.dice, calibration)
        except InputError as error:
            console.error(error, path)
        else:
            _say(checked, path, console)
            done.append((checked, drawings.draw(path.stem, photo, checked.outcome)))
    if done:
        summary = _summary([checked for checked, _ in done])
        console.tell(summary)
        if args.annotate:
            console.tell(f"The pictures are in {write_page(args.annotate, summary, done)}, failures first.")


def _say(checked: Checked, path: Path, console: Console) -> None:
    outcome, label, right = checked.outcome, checked.label, checked.verdict is Verdict.RIGHT
    console.at_least(int(not right))
    if console.as_json or not right:
        seen = (
            {"values": values_of(outcome.dice)}
            if isinstance(outcome, Reading)
            else {"reason": outcome.reason}
        )
        fields = {"verdict": checked.verdict, "expected": label.values, **seen, "why": checked.why}
        read = f" Read {in_words(outcome.dice)}." if isinstance(outcome, Reading) else ""
        text = f"{checked.verdict}. Labelled {label}.{read} {checked.why}"
        console.say({**fields, "read_ms": round(checked.read_s * 1000, 1)}, text, path)


def _summary(done: list[Checked]) -> str:
    counts, times = Counter(checked.verdict for checked in done), [checked.read_s * 1000 for checked in done]
    totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in reversed(Verdict))
    timing = f"A read took {median(times):.0f} ms (median), {max(times):.0f} at most."
    return "\n".join(
        [f"{len(done)} picture{'s' * (len(done) != 1)}: {totals}. {timing}", "", *_face_table(done)]
    )


def _face_table(done: list[Checked]) -> list[str]:
    pairs = Counter(pair for checked in done for pair in faces_read(checked))
    refused = Counter(
        face for checked in done if checked.verdict is Verdict.REFUSED for face in checked.label.values
    )
    lines = [f"{'Labelled':10}" + "".join(f"{f'read {face}':>8}" for face in FACES) + "  missed refused"]
    for face in (*FACES, None):
        cells = [pairs[face, read] for read in (*FACES, None)] + [refused[face or 0]]
        lines.append(f"{face or 'no die':<10}" + "".join(f"{cell or '.':>8}" for cell in cells))
    return lines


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
