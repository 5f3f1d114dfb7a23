"""How the machine learns its tray from the throws that it answers."""

import math
from dataclasses import replace

from firmware.core import events
from firmware.core.game import Game
from firmware.core.results import ROLLS, Refused, Result
from firmware.core.state import LastRead, State
from vision.results import Outcome, Reading, Refusal
from vision.stages.pair import KnownPair, learn
from vision.tray.learning import MEMORY, Learnt, Survey, after_throw, with_snapshot

MOVED = "The camera or the tray has moved. I am learning it again."
CHECK_THE_AREA = "Check the tray area."
# Once the tray is known, what is learnt goes to the card after this many throws. A restart loses the rest.
SAVE_EVERY = 50


def with_no_die_hidden(game: Game, outcome: Outcome, survey: Survey | None) -> Outcome:
    """The outcome, unless a die could be hidden. A game that counts its dice would miss that one anyway."""
    if survey and survey.obstacle and game.dice_count is None and isinstance(outcome, Reading):
        return survey.obstacle
    return outcome


def learn_from(state: State, read: LastRead, result: Result) -> State:
    """The state after an answer to these dice, as the reader gave them."""
    if not (survey := read.survey) or read.told or not isinstance(read.outcome, Reading):
        return state
    known = state.calibration.known_for(survey.camera)
    if result.status in ROLLS:
        learnt = after_throw(known, survey, _pair_in(state.game, read.outcome))
        if survey.moved and known.flat:
            state = state.saying(MOVED, *[CHECK_THE_AREA] * bool(state.calibration.tray))
    elif isinstance(result, Refused) and result.refusal == survey.obstacle:
        learnt = with_snapshot(known, survey)  # Or a thing that has come to stay would be refused for ever.
    else:
        return state
    if learnt == known:
        return state
    state = replace(state, calibration=replace(state.calibration, learnt=learnt)).doing(
        events.UseLearnt(learnt)
    )
    return state.doing(events.SaveLearnt(learnt)) if _is_worth_saving(known, learnt) else state


def _pair_in(game: Game, reading: Reading) -> KnownPair | None:
    """How the game's two dice differ, if they were told apart with no help from what was known."""
    if (
        not game.needs_colour
        or game.colours[0] is game.colours[1]
        or any(die.seen_as for die in reading.dice)
    ):
        return None
    learnt = learn(reading.dice[0], reading.dice[1], game.colours)
    return None if isinstance(learnt, Refusal) else learnt[0]


def _is_worth_saving(known: Learnt, learnt: Learnt) -> bool:
    other_dice = not math.isclose(known.die_share or 0, learnt.die_share or 0, rel_tol=0.05)
    new_floor = learnt.count == known.count
    return learnt.count <= MEMORY.throws_to_learn or learnt.count % SAVE_EVERY == 0 or other_dice or new_floor
