"""A file for each game that has more to remember than its history."""

import json
import logging
from dataclasses import replace
from pathlib import Path

from firmware.core.game import Game, StoredState
from firmware.core.results import JsonObject
from firmware.errors import cause
from firmware.storage.files import JSON_DAMAGE, read_text, save, set_aside

log = logging.getLogger(__name__)


def save_game(folder: Path, name: str, saved: JsonObject) -> None:
    save(folder / f"{name}.json", json.dumps(saved).encode() + b"\n")


def restore_game(game: Game, folder: Path, stored: StoredState) -> Game:
    """The game as it was saved. A file that the game cannot use is set aside, never written over."""
    if (path := folder / f"{game.name}.json").exists():
        try:
            return read_game(game, path, stored)
        except JSON_DAMAGE as error:
            log.warning(
                "The saved game cannot be used (%s). It is kept as %s.", cause(error), set_aside(path)
            )
    return game.restore(stored)


def read_game(game: Game, path: Path, stored: StoredState) -> Game:
    """The game in a file. A damaged one raises one of `JSON_DAMAGE`."""
    restored = game.restore(replace(stored, saved=json.loads(read_text(path))))
    restored.to_saved()  # A number such as NaN fails only here.
    return restored
