"""Rewords the device's messages for a phone, which has no command line and calls a setting by its label.

So that one message can serve both, its first sentence names the cause, and a command or a flag goes in a
later sentence of its own.
"""

import re
from collections.abc import Mapping
from typing import Any

from firmware.config import KEYS
from firmware.core.screen import ScreenKind

END_OF_SENTENCE = re.compile(r"(?<=\.) ")
NEEDS_A_TERMINAL = re.compile(r"`|(^| )--[a-z]|BLUESDAY_HOME")
PINS = {"pins.button": "the button's pin", "pins.leds": "an LED's pin"}
# A key such as "dice" is an ordinary word too, and is left alone.
KEY_IN_A_SENTENCE = re.compile(r"(?<![\w/.])[a-z]+[._][a-z_]+\b")


def name_of(key: str) -> str:
    """What the panel calls a setting: its label, without the hint in brackets."""
    if key in KEYS and (row := KEYS[key].row):
        return f"“{row.label.partition(' (')[0]}”"
    return PINS.get(key, key)


def for_a_phone(message: str) -> str:
    """A message without the advice that needs a terminal, and with a label in place of each key."""
    cause, *advice = END_OF_SENTENCE.split(message)
    kept = " ".join([cause, *(sentence for sentence in advice if not NEEDS_A_TERMINAL.search(sentence))])
    return KEY_IN_A_SENTENCE.sub(lambda found: name_of(found[0]), kept)


def mistake_for_a_phone(mistake: str) -> str:
    """Where a mistake in the settings file is. How to write it properly is for whoever has the file open."""
    if (key := mistake.partition(" ")[0]) in KEYS:
        return f"The settings file has a mistake in {name_of(key)}."
    if mistake.startswith("cannot understand"):
        lines = re.findall(r"line (\d+)", mistake)
        return f"{f'Line {lines[-1]}' if lines else 'The end'} of the settings file cannot be understood."
    if " is not a setting." in mistake:
        return f"The settings file has “{mistake.partition(' is not a')[0]}”, which is not a setting."
    return for_a_phone(mistake)


def state_for_a_phone(view: Mapping[str, Any]) -> dict[str, Any]:
    """The state with the page's own messages reworded. The fields for scripts keep the displays' words."""

    def reworded(message: str | None) -> str | None:
        return message and (mistake_for_a_phone if message in view["mistakes"] else for_a_phone)(message)

    answer = {**view["answer"], "warning": reworded(view["answer"]["warning"])}
    if answer["look"] in (ScreenKind.FAULT, ScreenKind.REFUSAL):
        answer["lines"] = list(map(reworded, answer["lines"]))
    return {
        **view,
        "answer": answer,
        **{name: reworded(view[name]) for name in ("camera_fault", "not_saved")},
        **{name: list(map(reworded, view[name])) for name in ("news", "troubles", "mistakes")},
    }
