"""How each game comes back after a restart: from a file of its own, or from its last roll."""

import logging
from contextlib import suppress
from pathlib import Path

from firmware.core.events import FROM_ELSEWHERE
from firmware.core.game import Game
from firmware.core.results import JsonObject, in_words
from firmware.core.state import Table
from firmware.errors import DamagedError, InputError, NewerError
from firmware.storage import history
from firmware.storage.files import JSON_DAMAGE, Home, load_json, save_json, set_aside
from vision.results import Sighting
from vision.stream.throws import Throw, TrayState

log = logging.getLogger(__name__)


def save_game(folder: Path, game: Game) -> None:
    save_json(folder / f"{game.name}.json", game.file_version, game.to_saved())


def read_game(game: Game, path: Path) -> Game:
    def parse(stored: JsonObject) -> Game:
        restored = game.restore(stored)
        restored.to_saved()  # A number such as NaN fails only here.
        return restored

    return load_json(path, game.file_version, parse)


def restore_game(game: Game, home: Home) -> tuple[Game, Table]:
    """The game as it stood, and the dice that it last answered. The device can go on without either."""
    try:
        game = _from_its_file(game, home.data) if game.file_version else game
        rolls = history.rows(home.history, game=game.name, newest_first=True)
        last = next((row for row in rolls if row.origin not in FROM_ELSEWHERE), None)
    except InputError as error:
        log.warning("%s", error)
        last = None
    misread: tuple[Sighting, ...] = ()
    position = None
    if last:
        with suppress(*JSON_DAMAGE):  # The next throw takes a damaged roll's place.
            game = game if game.file_version else game.restore(last.as_json())
            misread = history.dice_as_read(last.as_json()) if last.told else ()
            is_stored = game.latest and in_words(game.latest.dice) == last.dice
            position = game.position if is_stored and game.knows_last_throw else None
    if not (game.latest and game.latest.dice):
        return game, Table()
    tray = TrayState(answered=Throw(game.latest.dice), misread=misread)
    return game, Table(tray=tray, last_roll=last.roll if last else None, position=position)


def _from_its_file(game: Game, folder: Path) -> Game:
    """A file that the game cannot use is set aside, never written over."""
    if (path := folder / f"{game.name}.json").exists():
        try:
            return read_game(game, path)
        except (DamagedError, NewerError) as error:
            set_aside(path, error)
    return game
