"""Builds the device from its parts, and closes them again."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue

from firmware.config import Settings
from firmware.core.events import Held, LongHeld, Pressed, Tapped
from firmware.core.game import Game, StoredState
from firmware.core.games import GAMES
from firmware.core.results import JsonObject
from firmware.core.screen import Screen
from firmware.core.state import State
from firmware.devices.button import PushButton
from firmware.devices.displays.lcd import Lcd
from firmware.devices.displays.leds import Leds
from firmware.devices.displays.oled import Oled
from firmware.devices.displays.stick import Stick
from firmware.devices.interfaces import Display, Hardware, Output
from firmware.errors import HardwareError, InputError
from firmware.runtime.camera_thread import CameraThread
from firmware.runtime.loop import Loop
from firmware.runtime.messages import Message
from firmware.runtime.outputs import OutputThread
from firmware.runtime.planner import Planner
from firmware.runtime.tray_camera import TrayCamera
from firmware.storage import history
from firmware.storage.calibration import calibration_or_none
from firmware.storage.files import Home
from firmware.storage.identity import device_identity
from firmware.storage.owners_reader import OwnersReader
from firmware.storage.saved_games import restore_game

log = logging.getLogger(__name__)
ELSEWHERE = ("typed", "photo")  # The origins of rolls whose dice never lay in the tray.


@dataclass(frozen=True, kw_only=True)
class Device:
    settings: Settings
    home: Home
    loop: Loop
    camera: CameraThread
    reader: OwnersReader  # Only the camera thread may read with it.
    flagged: Collection[str] = ()  # The fields of the settings that the command's flags have set.


@dataclass(frozen=True)
class _Unusable:
    """Stands in for a display that could not be opened, so that the trouble is shown."""

    why: str

    def show(self, screen: Screen, now_s: float) -> None:
        raise HardwareError(self.why)


@contextmanager
def open_device(
    settings: Settings,
    home: Home,
    hardware: Hardware,
    *,
    outputs: Sequence[Output] = (),
    displays: Sequence[Display] = (),
    wait_for_camera: bool = False,
    mistakes: tuple[str, ...] = (),
    flagged: Collection[str] = (),
    panel_addresses: Callable[[], Sequence[str]] = lambda: (),
    reader: OwnersReader | None = None,
) -> Iterator[Device]:
    """The device, ready for `loop.run()`. The reader of one that has been closed saves loading another."""
    reader = reader or OwnersReader(home, settings.dice)
    reader.colours = settings.dice
    inbox: SimpleQueue[Message] = SimpleQueue()

    @contextmanager
    def open_tray_camera() -> Iterator[TrayCamera]:
        with hardware.open_camera() as camera:
            yield TrayCamera(camera, reader, calibration_or_none(home.calibration), settings)

    with ExitStack() as stack:
        camera = stack.enter_context(closing(CameraThread(open_tray_camera, inbox.put, home.calibration)))
        if not wait_for_camera:
            camera.open()
        pins = stack.enter_context(closing(hardware.open_pins())) if hardware.open_pins else None
        if pins:
            tap, hold, long_hold = (partial(inbox.put, event) for event in (Tapped(), Held(), LongHeld()))
            button = PushButton(settings.button_pin, tap, hold, long_hold, pins=pins, on_down=camera.wake)
            stack.enter_context(closing(button))
        parts: list[Display] = [stack.enter_context(closing(part)) for part in _displays(settings, hardware)]
        try:
            if pins and settings.leds:
                leds = Leds(settings.led_pins, settings.first_day, pins=pins)
                parts.insert(0, stack.enter_context(closing(leds)))
        except HardwareError as error:
            if not wait_for_camera:
                raise
            parts.append(_Unusable(str(error)))  # The panel must come up, to switch them off again.
        rolls = history.History(
            home.history, origin=hardware.origin, source=settings.camera, model=reader.version
        )
        rolls.check()
        if settings.mqtt_host:
            from firmware.devices.mqtt import Mqtt

            outputs = [*outputs, broker := Mqtt(settings, device_identity(home))]
            broker.start(lambda: inbox.put(Pressed()))
        planner = Planner(rolls, settings)
        loop = Loop(
            State(
                games=_games(settings, home, rolls),
                cycle=settings.games,
                pair=calibration_or_none(home.calibration).pair,
                plans=planner.plans(),  # The panel may look before the loop has begun.
                auto=settings.auto,
                can_switch_off=hardware.can_switch_off,
                mistakes=mistakes,
            ),
            inbox,
            camera=camera,
            displays=[*parts, *displays],
            outputs=[stack.enter_context(closing(OutputThread(output))) for output in outputs],
            planner=planner,
            home=home,
            panel_addresses=panel_addresses,
        )
        yield Device(settings=settings, home=home, loop=loop, camera=camera, reader=reader, flagged=flagged)


def _displays(settings: Settings, hardware: Hardware) -> Iterator[Oled | Lcd | Stick]:
    if settings.oled != "none":
        yield Oled(settings, hardware.connect_oled)
    if settings.lcd:
        yield Lcd(settings)
    if settings.stick:
        yield Stick(settings)


def _games(settings: Settings, home: Home, rolls: history.History) -> tuple[Game, ...]:
    """Every game as it stood before the restart, from the one to begin with."""

    def latest_roll(name: str) -> JsonObject | None:
        return next(
            (
                row.as_json()
                for row in history.recent(rolls.path, 20, game=name)
                if row.origin not in ELSEWHERE
            ),
            None,
        )

    games, colours = [], calibration_or_none(home.calibration).colours(settings.dice)
    for name in sorted(GAMES, key=lambda name: name != settings.mode):
        game = GAMES[name](colours=colours)
        try:
            game = restore_game(
                game, home.data, StoredState(latest_roll=partial(latest_roll, name), players=settings.players)
            )
        except InputError as error:
            log.warning("%s", error)
        games.append(game)
    return tuple(games)
