"""A file for each game that has more to remember than its history."""

import json
import logging
from dataclasses import replace
from pathlib import Path

from firmware.core.game import Game, StoredState
from firmware.core.results import JsonObject
from firmware.errors import InputError, cause
from firmware.storage.files import read_text, save, unused_path

log = logging.getLogger(__name__)


def save_game(folder: Path, name: str, saved: JsonObject) -> None:
    save(folder / f"{name}.json", json.dumps(saved).encode() + b"\n")


def restore_game(game: Game, folder: Path, stored: StoredState) -> Game:
    """The game as it was saved. A file that the game cannot use is set aside, never written over."""
    if (path := folder / f"{game.name}.json").exists():
        try:
            saved = json.loads(read_text(path))
            as_saved = game.restore(replace(stored, saved=saved, players=()))
            game = game.restore(replace(stored, saved=saved))
            if as_saved.under_way and not game.under_way:
                save(aside := path.with_suffix(".unfinished.json"), path.read_bytes())
                log.warning("Other players begin a new game. The unfinished one is kept as %s.", aside)
            return game
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            aside = unused_path(lambda number: path.with_suffix(f".unreadable-{number}.json"))
            try:
                path.rename(aside)
            except OSError as failure:
                raise InputError(f"Cannot use {path}: {cause(error)}.") from failure
            log.warning("The saved game cannot be used (%s). It is kept as %s.", cause(error), aside)
    return game.restore(stored)
