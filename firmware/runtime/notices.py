"""What the displays say after the menu's choices that are no part of a game."""

from collections.abc import Sequence
from concurrent.futures import Future

from firmware.core.screen import Screen, ScreenKind


def after_calibrating(done: "Future[str]") -> Screen:
    if error := done.exception():
        return Screen(kind=ScreenKind.REFUSAL, headline="Not calibrated", lines=(str(error),))
    headline, _, news = done.result().partition(". ")
    return Screen(kind=ScreenKind.NOTICE, headline=headline, lines=(news,))


def panel_address(addresses: Sequence[str]) -> Screen:
    if not addresses:
        return Screen(
            kind=ScreenKind.REFUSAL, headline="The panel is off", lines=("Install it with --panel.",)
        )
    return Screen(kind=ScreenKind.NOTICE, headline="The panel is at", lines=tuple(addresses))
