"""The one list of games. The settings, the flags, the panel and the button all follow it."""

from firmware.core.game import Game
from firmware.core.games.days import DaysGame
from firmware.core.games.dice import DiceGame
from firmware.core.games.scorecard import ScorecardGame
from firmware.core.games.yahtzee import YahtzeeGame

GAMES: dict[str, type[Game]] = {game.name: game for game in (DaysGame, YahtzeeGame, ScorecardGame, DiceGame)}


def game_named(typed: object) -> str:
    """The name of a game, from that name in any letter case."""
    if not isinstance(typed, str) or typed.strip().lower() not in GAMES:
        raise ValueError("one of " + ", ".join(f'"{name}"' for name in GAMES))
    return typed.strip().lower()
