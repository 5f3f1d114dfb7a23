"""How each game comes back after a restart: from a file of its own, or from its last roll."""

import logging
from contextlib import suppress
from pathlib import Path

from firmware.core.events import FROM_ELSEWHERE
from firmware.core.game import Game
from firmware.core.results import JsonObject, dice_from_json, in_words
from firmware.core.state import Table
from firmware.errors import InputError
from firmware.storage import history
from firmware.storage.files import JSON_DAMAGE, Home, load_json, save_json, set_aside
from vision.results import Reading, Sighting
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


def restore_game(game: Game, home: Home) -> tuple[Game, Table, str | None]:
    """The game as it stood, the dice that it last answered, and any news. The device can go on without."""
    news = None
    try:
        game, news = _from_its_file(game, home.data)
        rolls = history.rows(home.history, game=game.name, newest_first=True)
        last = next((row for row in rolls if row.origin not in FROM_ELSEWHERE), None)
    except InputError as error:
        log.warning("%s", error)
        last = None
    misread: tuple[Sighting, ...] = ()
    undone: tuple[Sighting, ...] = ()
    position = None
    if last:
        with suppress(*JSON_DAMAGE):  # The next throw takes a damaged roll's place.
            game = game if game.file_version else game.restore(last.as_json())
            misread = history.dice_as_read(last.as_json()) if last.told else ()
            is_stored = game.latest and in_words(game.latest.dice) == last.dice
            position = game.position if is_stored and game.knows_last_throw else None
            undone = dice_from_json(last.as_json()["dice"]) if game.latest and not is_stored else ()
    dice = game.latest.dice if game.latest else ()
    if not (undone or dice):
        return game, Table(), news
    # After an undo, neither the undone dice nor the hand that is put back in their place is a new throw.
    tray = TrayState(answered=Throw(undone or dice), misread=misread)
    hands = ((game.position, Reading(dice)),) if dice and game.position else ()
    return game, Table(tray=tray, last_roll=last.roll if last else None, position=position, hands=hands), news


def _from_its_file(game: Game, folder: Path) -> tuple[Game, str | None]:
    """The game in its own file, if it has one. A file that cannot be used is set aside, and that is said."""
    if not (game.file_version and (path := folder / f"{game.name}.json").exists()):
        return game, None
    try:
        return read_game(game, path), None
    except InputError as error:
        return game, f"The saved {game.name} cannot be used. It is kept as {set_aside(path, error).name}."
