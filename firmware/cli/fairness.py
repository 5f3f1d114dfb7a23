"""`bluesday fairness`"""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from firmware.cli.console import Console
from firmware.cli.options import colours_for
from firmware.storage.fairness import any_dice_report, fairness_report
from firmware.storage.files import Home

BAR = 36


def main(args: Namespace, console: Console) -> None:
    if args.mode == "dice":
        report = any_dice_report(Home.find().history, args.since)
        charts = [*_dice_charts(report, "dice"), *_total_tables(report)]
    else:
        report = fairness_report(Home.find().history, colours_for(args), args.since)
        charts = [*_dice_charts(report, "die"), *_days_charts(report)]
    console.say(report, "\n".join([*charts, report["verdict"]]))


def _dice_charts(report: Mapping[str, Any], noun: str) -> list[str]:
    lines = []
    for die in report["dice"] if report["rolls"] else ():
        lines.append(f"{die['colour'].capitalize()} {noun} (fair: 16.7% each)")
        lines += _bars(dict(enumerate(die["counts"], 1)), sum(die["counts"]))
        if die["p_value"] is not None:
            p_value = "p < 0.001" if die["p_value"] < 0.001 else f"p = {die['p_value']:.3f}"
            finding = "uneven" if die["flagged"] else "no sign of bias"
            lines.append(f"  chi-square {die['chi_square']:.1f}, {p_value}: {finding}")
        lines.append("")
    return lines


def _total_tables(report: Mapping[str, Any]) -> list[str]:
    lines = []
    for group in report["totals"]:
        lines += [f"Totals of {group['dice']}, in {group['rolls']:,} rolls", "  total   seen  expected"]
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
