"""`bluesday fairness`, for the history or for photos and videos, and its charts in the terminal."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.core.games.dice import DiceGame
from firmware.errors import InputError
from firmware.storage.fairness import any_dice_report, colour_in_words, pair_report, tally
from firmware.storage.files import Home

BAR = 36


def fairness(args: Namespace, console: Console) -> None:
    report: Mapping[str, Any] | None
    if args.paths and args.since:
        raise InputError("--since is for the history, so it goes without photos and videos.")
    if args.paths:
        from firmware.cli.counting import report_on_files  # It loads OpenCV, which the history does not need.

        report = report_on_files(args, console)
    elif args.mode == DiceGame.name:
        report = any_dice_report(tally(Home.find().history, args.since))
    else:
        report = pair_report(tally(Home.find().history, args.since), settings_for(args).dice)
    if report:
        console.say(report, _in_words(report))


def _in_words(report: Mapping[str, Any]) -> str:
    if report["mode"] == DiceGame.name:
        charts = [*_dice_charts(report, "dice"), *_total_tables(report)]
    else:
        charts = [*_dice_charts(report, "die"), *_days_charts(report)]
    return "\n".join([*charts, report["verdict"]])


def _dice_charts(report: Mapping[str, Any], noun: str) -> list[str]:
    lines = []
    for die in report["dice"] if report["rolls"] else ():
        bars = _bars(dict(enumerate(die["counts"], 1)), sum(die["counts"]))
        title = f"{colour_in_words(die['colour']).capitalize()} {noun} (fair: 16.7% each)"
        lines.append(f"{title:{len(bars[0])}}     95% interval")
        lines += [
            f"{bar}  {low:5.1%} to {high:6.1%}"
            for bar, (low, high) in zip(bars, die["intervals"], strict=True)
        ]
        if die["p_value"] is not None:
            p_value = "p < 0.001" if die["p_value"] < 0.001 else f"p = {die['p_value']:.3f}"
            finding = "uneven" if die["flagged"] else "no sign of bias"
            lines.append(f"  chi-square {die['chi_square']:.1f}, {p_value}: {finding}")
        lines.append("")
    return lines


def _total_tables(report: Mapping[str, Any]) -> list[str]:
    lines = []
    for group in (group for group in report["totals"] if group["dice"] > 1):  # One die's total is its face.
        lines += [f"Totals of {group['dice']} dice (rolls: {group['rolls']:,})", "  total   seen  expected"]
        rows = ((total, seen, group["expected"][total]) for total, seen in group["counts"].items())
        lines += [f"  {total:5} {seen:6,} {due:9,.1f}" for total, seen, due in rows if seen or due >= 0.05]
        lines.append("")
    return lines


def _days_charts(report: Mapping[str, Any]) -> list[str]:
    rolls, start_overs, refusals = report["rolls"], report["start_overs"], report["refusals"]
    lines = []
    if rolls > start_overs:
        lines += ["Days chosen (fair: 3/7 = 42.9% each)", *_bars(report["days"], rolls - start_overs), ""]
    if rolls:
        lines.append(
            f"Start-overs: {start_overs:,} of {rolls:,} rolls, {start_overs / rolls:.1%} (fair: 1/36 = 2.8%)"
        )
    if attempts := rolls + refusals:
        lines += [f"Refusals: {refusals:,} of {attempts:,} attempts, {refusals / attempts:.1%}", ""]
    return lines


def _bars(counts: Mapping[Any, int], total: int) -> list[str]:
    most = max(counts.values())
    return [
        f"  {name!s:>3} {'#' * round(BAR * n / most):{BAR}} {n:6,} {n / total:6.1%}"
        for name, n in counts.items()
    ]
