"""Builds the device from its parts, and closes them again."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from firmware import history
from firmware.calibration import calibration_or_none
from firmware.capture import CameraThread
from firmware.config import Settings
from firmware.core.days_game import DaysGame
from firmware.core.events import Pressed, Switched
from firmware.core.game import Fields, Game
from firmware.core.machine import State
from firmware.core.yahtzee_game import YahtzeeGame
from firmware.devices.button import PushButton
from firmware.devices.leds import Leds
from firmware.devices.oled import Oled
from firmware.devices.parts import Camera, Display, Origin
from firmware.errors import InputError
from firmware.eye import Eye
from firmware.files import Home
from firmware.loop import Loop, Message
from vision.reader import Reader

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Bench:
    """The ways to the hardware, real or simulated."""

    open_camera: Callable[[], AbstractContextManager[Camera]]
    origin: Origin
    open_pins: Callable[[], Any] | None = None  # None means no button and no LEDs.
    connect_oled: Callable[[], Any] | None = None  # None means the real I2C bus.


@dataclass(frozen=True, kw_only=True)
class Device:
    settings: Settings
    home: Home
    loop: Loop
    camera: CameraThread


@contextmanager
def open_device(
    settings: Settings,
    home: Home,
    bench: Bench,
    *,
    report: Callable[[Fields], None],
    displays: Sequence[Display] = (),
    wait_for_camera: bool = False,
) -> Iterator[Device]:
    """The device, ready for `loop.run()`."""
    reader = Reader()
    inbox: SimpleQueue[Message] = SimpleQueue()

    @contextmanager
    def open_eye() -> Iterator[Eye]:
        with bench.open_camera() as camera:
            yield Eye(camera, reader, calibration_or_none(home.calibration), settings.tray)

    with ExitStack() as stack:
        camera = stack.enter_context(closing(CameraThread(open_eye, inbox.put, home.calibration)))
        if not wait_for_camera:
            camera.open()
        parts: list[Display] = []
        if bench.open_pins:
            pins = stack.enter_context(closing(bench.open_pins()))
            tap, hold = (lambda: inbox.put(Pressed())), (lambda: inbox.put(Switched()))
            stack.enter_context(closing(PushButton(settings.button_pin, tap, hold, pins=pins)))
            if settings.leds:
                parts.append(
                    stack.enter_context(closing(Leds(settings.led_pins, settings.first_day, pins=pins)))
                )
        if settings.oled != "none":
            parts.append(stack.enter_context(closing(Oled(settings, bench.connect_oled))))
        rolls = history.History(
            home.history, origin=bench.origin, source=settings.camera, model=reader.version
        )
        stack.enter_context(closing(rolls))
        games: list[Game] = [_remembered(rolls, settings), YahtzeeGame()]
        games.sort(key=lambda game: game.name != settings.mode)
        state = State(games=tuple(games), auto=settings.auto)
        loop = Loop(state, inbox, camera, [*parts, *displays], rolls, home.refused, report)
        yield Device(settings=settings, home=home, loop=loop, camera=camera)


def _remembered(rolls: history.History, settings: Settings) -> DaysGame:
    """The days game as it stood before the restart."""
    try:
        rolls.check()
        latest, chosen = (history.last_days(rolls.path, or_start_over=either) for either in (True, False))
    except InputError as error:
        log.warning("%s", error)
        latest = chosen = None
    return DaysGame(
        colours=settings.dice,
        latest=latest[0] if latest else None,
        chosen=chosen[0] if chosen else None,
    )
