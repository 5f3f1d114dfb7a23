"""Builds the device from its parts, and closes them again."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from queue import SimpleQueue

from firmware.config import Settings
from firmware.core.answers import with_colours
from firmware.core.calibration import Calibration
from firmware.core.commands import Hold, LongHold, Press, Tap
from firmware.core.events import Source
from firmware.core.games import GAMES
from firmware.core.plans import Plans
from firmware.core.screen import Screen
from firmware.core.state import Idle, Setup, State
from firmware.devices.displays.lcd import Lcd
from firmware.devices.displays.leds import Leds
from firmware.devices.displays.oled import Oled
from firmware.devices.displays.stick import Stick
from firmware.devices.gpio import PushButton
from firmware.devices.interfaces import Display, Hardware, Output
from firmware.errors import HardwareError, InputError
from firmware.runtime.camera_thread import CameraThread
from firmware.runtime.loop import Loop, Message
from firmware.runtime.outputs import OutputThread
from firmware.runtime.tray_camera import TrayCamera
from firmware.storage import clock, database
from firmware.storage.files import Home, device_identity
from firmware.storage.history import new_roll_id
from firmware.storage.owners_reader import OwnersReader
from firmware.storage.saved_games import restore_game
from firmware.storage.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Device:
    settings: Settings
    home: Home
    loop: Loop
    store: Store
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
    old: Device | None = None,
) -> Iterator[Device]:
    """The device, ready for `loop.run()`. It goes on from an `old` one that has been closed."""
    store = old.store if old else Store(home, settings)
    reader = old.reader if old else OwnersReader(home, settings.dice, store.unsaved_lessons)
    reader.colours = settings.dice
    inbox: SimpleQueue[Message] = SimpleQueue()
    setup = Setup(
        source=Source(hardware.origin, settings.camera, reader.version, hardware.recording),
        can_switch_off=hardware.can_switch_off,
        dice_set_by_flag="dice" in flagged,
        mistakes=mistakes,
    )

    @contextmanager
    def open_tray_camera(calibration: Calibration) -> Iterator[TrayCamera]:
        with hardware.open_camera() as camera:
            yield TrayCamera(camera, reader, calibration, settings)

    with ExitStack() as stack:
        state = open_state(settings, store, setup, old)
        camera = CameraThread(
            open_tray_camera, inbox.put, state.calibration, partial(setattr, reader, "colours")
        )
        stack.enter_context(closing(camera))
        if not wait_for_camera:
            camera.open()
        pins = stack.enter_context(closing(hardware.open_pins())) if hardware.open_pins else None
        if pins:
            tap, hold, long_hold = (partial(inbox.put, event) for event in (Tap(), Hold(), LongHold()))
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
        if settings.mqtt_host:
            from firmware.devices.mqtt import Mqtt

            outputs = [*outputs, broker := Mqtt(settings, device_identity(home))]
            broker.start(lambda: inbox.put(Press()))
        loop = Loop(
            state,
            store,
            inbox,
            camera=camera,
            displays=[*parts, *displays],
            outputs=[stack.enter_context(closing(OutputThread(output))) for output in outputs],
            panel_addresses=panel_addresses,
        )
        yield Device(
            settings=settings,
            home=home,
            loop=loop,
            store=store,
            camera=camera,
            reader=reader,
            flagged=flagged,
        )


def open_state(settings: Settings, store: Store, setup: Setup, old: Device | None) -> State:
    """The state to begin with. Play goes on from an old device."""
    store.settings, home = settings, store.home
    clock.use_zone(settings.time_zone)
    try:
        database.upgrade(home.history, settings.first_day)
    except InputError as error:  # The device can go on without.
        log.warning("%s", error)
    before = old.loop.snapshot.state if old else None
    if before is None or (old and old.loop.exit and old.loop.exit.afresh):
        state = replace(_stored_state(settings, store), attempt=before.attempt if before else 0)
    else:
        state = with_colours(replace(before, activity=Idle(), notice=None, fault=None), settings.dice)
    source = setup.source._replace(first_id=state.next_id)
    return replace(
        state,
        games=tuple(game.invite(settings.players) for game in state.games),
        plans=replace(state.plans, first_day=settings.first_day),
        calibration=store.load_calibration(),
        setup=replace(
            setup, source=source, cycle=settings.games, auto=settings.auto, first_attempt=state.attempt
        ),
    )


def _stored_state(settings: Settings, store: Store) -> State:
    names, now = sorted(GAMES, key=lambda name: name != settings.mode), clock.moment()
    restored = [restore_game(GAMES[name](colours=settings.dice), store.home) for name in names]
    plans = Plans(today=now.time.date(), first_day=settings.first_day, clock_is_set=now.clock_is_set)
    with suppress(InputError):  # The loop tries again, and says why.
        if loaded := store.load(plans.today, again=True):
            plans = replace(plans, rolls=loaded.rolls)
    return State(
        games=tuple(game for game, _, _ in restored),
        tables={game.name: table for game, table, _ in restored},
        news=tuple(news for _, _, news in restored if news),
        plans=plans,
        title=settings.event_title,
        next_id=new_roll_id(),
    )


def _displays(settings: Settings, hardware: Hardware) -> Iterator[Oled | Lcd | Stick]:
    if settings.oled != "none":
        yield Oled(settings, hardware.connect_oled)
    if settings.lcd:
        yield Lcd(settings)
    if settings.stick:
        yield Stick(settings)
