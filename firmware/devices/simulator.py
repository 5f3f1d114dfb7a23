"""Stand-in hardware for the demo. Only the dice, the camera and the pins are simulated."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from gpiozero.pins.mock import MockFactory
from PIL import Image

from firmware.config import Settings
from firmware.core.events import Origin
from firmware.core.screen import ShownDie
from firmware.core.state import State
from firmware.devices.interfaces import Camera, Hardware, TimedFrame
from firmware.devices.simulated_dice import GameDice, colour_of
from procedure.days import Day
from procedure.dice import Colour
from vision.scenes.cube import Die
from vision.scenes.marks import fitted, logo
from vision.scenes.styles import Style
from vision.scenes.tray import Tray
from vision.scenes.unfamiliar import with_numerals

TUMBLE_FRAMES, TUMBLE_S = 3, 0.15
# One tray, lamp and set of dice for everyone. Only the throws vary.
TRAY_SEED = 4
LIGHT = {"exposure": 1.25, "warmth": 0.0, "blur_px": 0.5}
DISPLAY_ON, DISPLAY_OFF = (0xAF,), (0xAE,)


class OledMemory:
    """The far end of the OLED's bus: it keeps what luma's SSD1306 driver sends."""

    def __init__(self) -> None:
        self._pages, self._lit = bytes(1024), False

    def command(self, *codes: int) -> None:
        if codes in (DISPLAY_ON, DISPLAY_OFF):
            self._lit = codes == DISPLAY_ON

    def data(self, values: Sequence[int]) -> None:
        self._pages = bytes(values)

    def cleanup(self) -> None:
        self._lit = False

    def picture(self) -> Image.Image:
        pages = np.frombuffer(self._pages, np.uint8).reshape(8, 1, 128)
        return Image.fromarray(
            np.unpackbits(pages, 1, bitorder="little").reshape(64, 128) * np.uint8(255 * self._lit)
        )


class Simulator(Camera):
    """Each game has its own dice, which stay as they lie while another is played."""

    model = "simulator"
    TROUBLES = ("extra_die", "same_colour", "dim")
    MAKES = ("pips", "logo", "numerals")

    def __init__(self, seed: int | None, settings: Settings) -> None:
        self._rng, self._settings = np.random.default_rng(seed), settings
        self._tray = Tray(np.random.default_rng(TRAY_SEED), felt=True, die_px=62)
        self._tray.rng = self._rng
        self._game, self._colours = settings.mode, settings.dice
        self._dice: dict[str, GameDice] = defaultdict(GameDice)
        self._state: Callable[[], State]
        self._extra: list[Die] = []
        self.troubles: frozenset[str] = frozenset()
        self.make = "pips"
        self._changing = threading.RLock()  # No frame is taken while the scene is being drawn.
        self._film_it([])
        self.pins = MockFactory()
        self.oled = OledMemory()

    def hardware_for(self, settings: Settings) -> Hardware:
        self._settings = settings
        return Hardware(
            open_camera=lambda: nullcontext(self),
            origin=Origin.SIMULATED,
            open_pins=lambda: self.pins,
            connect_oled=lambda: self.oled,
        )

    def capture(self, after_s: float) -> TimedFrame:
        time.sleep(1 / 30)
        with self._changing:
            (began_s, frames), now_s = self._film, time.monotonic()
        return TimedFrame(frames[min(int((now_s - began_s) / TUMBLE_S), len(frames) - 1)], now_s)

    def watch(self, state: Callable[[], State]) -> None:
        """Give it the way to a device's state, which it needs before the dice can be worked."""
        self._state = state

    @contextmanager
    def _in_play(self) -> Iterator[tuple[State, GameDice]]:
        """The state, and its game's dice, which are by then in the tray."""
        with self._changing:  # The state is read in here, or an older one could pass for an undo.
            state, lay = self._state(), self._dice[self._game].lying
            if state.game.name != self._game:
                self._game, self._extra, self.troubles = state.game.name, [], frozenset()
            dice = self._dice[self._game]
            dice.follow(state.game, state.table.last_roll)
            if dice.lying is not lay:
                self._extra = []
                self._film_it([])
            yield state, dice

    def to_keep(self) -> list[ShownDie]:
        with self._in_play() as (_, dice):
            return dice.to_keep()

    def keep(self, place: int, on: bool) -> bool:
        with self._in_play() as (_, dice):
            return dice.keep(place, on)

    def throw(self) -> list[int]:
        """Throw the dice that are not kept, or lay all on the face that is asked for. Return their values."""
        with self._in_play() as (state, dice):
            first, second = self._colours = state.game.colours
            showing = state.teaching.face if state.teaching else None
            self._extra, kept = [], [] if showing else dice.hold_for_a_throw()
            colours = Counter(islice(cycle([first, second, second]), state.game.dice_count or 3))
            colours.subtract(map(colour_of, kept))
            thrown = [(colour, showing or int(self._rng.integers(1, 7))) for colour in colours.elements()]
            if thrown:
                dice.lying = self._tray.throw(thrown, kept)
                self._film_it(dice.lying[len(kept) :])
            return [die.faces[2] for die in dice.lying]

    def empty(self) -> None:
        with self._in_play() as (_, dice):
            dice.lying = []
            self._film_it([])

    def set_trouble(self, name: str, on: bool) -> None:
        """Switch a trouble on or off. The dice stay as they lie."""
        with self._in_play():
            self.troubles = self.troubles | {name} if on else self.troubles - {name}
            self._film_it([])

    def set_make(self, make: str) -> None:
        """Give the dice as they lie pips, a logo for the one, or numerals."""
        with self._changing:
            self.make = make
            self._film_it([])

    def _film_it(self, rolling: Sequence[Die]) -> None:
        dice = self._dice[self._game].lying
        steps = [TUMBLE_FRAMES - n for n in range(TUMBLE_FRAMES)] if rolling else []
        scenes = [
            [_rolling(die, n) if any(die is it for it in rolling) else die for die in dice] for n in steps
        ]
        if "extra_die" in self.troubles:
            self._extra = self._extra or self._tray.throw([(Colour.RED, 4)], dice)[-1:]
        light = {"exposure": 0.004, "noise": 5.0} if "dim" in self.troubles else LIGHT
        frames = [self._tray.photograph(self._troubled(scene), **light) for scene in [*scenes, dice]]
        self._film = (time.monotonic(), frames)

    def _troubled(self, dice: Sequence[Die]) -> list[Die]:
        if "same_colour" in self.troubles:
            dice = [replace(die, style=self._tray.styles[self._colours[1]]) for die in dice]
        dice = [replace(die, style=_in_make(die.style, self.make)) for die in dice]
        return [*dice, *self._extra * ("extra_die" in self.troubles)]

    def push(self) -> None:
        """Hold the button down. A page that has gone may have left it so, and then it is let go first."""
        self.let_go()
        self.pins.pin(self._settings.button_pin).drive_low()

    def let_go(self) -> None:
        self.pins.pin(self._settings.button_pin).drive_high()

    def tap(self) -> None:
        self.push()
        self.let_go()

    def lit(self) -> list[Day]:
        return [day for day in Day if self.pins.pin(self._settings.led_pins[day]).state]


def _in_make(style: Style, make: str) -> Style:
    rng = np.random.default_rng(TRAY_SEED)
    if make == "logo":
        return replace(style, marks=(fitted(logo(rng), 0.7), *style.marks[1:]))
    return with_numerals(rng, style) if make == "numerals" else style


def _rolling(die: Die, frames_to_go: int) -> Die:
    pose = die.pose
    slide = 0.25 * frames_to_go**2
    return replace(
        die,
        pose=replace(pose, x=pose.x - slide, spin=pose.spin + 0.5 * frames_to_go, lean=0.9 * frames_to_go),
    )
