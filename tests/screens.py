"""One of every screen, reached by playing the machine."""

from dataclasses import replace
from datetime import date

from firmware.core.day_rolls import Days
from firmware.core.events import (
    CameraFailed,
    DiceRead,
    Held,
    LongHeld,
    PhoneAsks,
    PlansChanged,
    Pressed,
    RollStored,
    Say,
    SwitchGame,
    Tapped,
    Teach,
    Tick,
)
from firmware.core.games.days import DaysGame
from firmware.core.games.dice import DiceGame
from firmware.core.games.match import Match
from firmware.core.games.scorecard import ScorecardGame
from firmware.core.games.yahtzee import YahtzeeGame
from firmware.core.machine import step, view
from firmware.core.state import State
from firmware.devices.cameras.pi import HUNG
from firmware.panel.settings import HELLO
from tests.samples import days_from, hand, pair, planned
from vision.results import Reading, Reason, Refusal

SCRIPT = {
    "ready": Tick(),
    "a phone asks": PhoneAsks("ticket", 4),
    "reading": Pressed(),
    "three days": pair(2, 3),
    "start over": pair(1, 6),
    "refusal": hand("345"),
    "next week's plan": Tick(),
    "today is chosen": PlansChanged(planned(days_from(pair(2, 3)), today=date(2027, 1, 5))),
    "weekdays": pair(3, 5),
    "not saved": lambda roll: replace(roll, warning="The disk is full."),
    "switched game": Held(),
    "first throw": hand("12446"),
    "die missing": hand("4466"),
    "mid-turn, later": Tick(),
    "second throw": hand("44666"),
    "last throw": hand("26666"),
    "Yahtzee": hand("55555"),
    "scorecard": SwitchGame("scorecard"),
    "advice": hand("12446"),
    "time to score": hand("23456"),
    "next player": Refusal(Reason.NO_DICE, ""),
    "box by button": [Tapped(), hand("44255"), Tapped(), hand("44255")],
    "next choice": Tapped(),
    "just dice": SwitchGame("dice"),
    "a total": hand("256"),
    "many dice": hand("123456123455"),
    "hello": Say(HELLO),
    "menu": LongHeld(after_hold=False),
    "teaching": Teach(on=True),
    "fault": CameraFailed(HUNG),
}


def screens():
    state, shown = (
        State(
            games=(DaysGame(), YahtzeeGame(), DiceGame(), ScorecardGame(match=Match(players=("Ann", "Zoë"))))
        ),
        {},
    )
    for minute, (name, event) in enumerate(SCRIPT.items()):
        if isinstance(event, list):
            for each in event[:-1]:
                state, _ = step(
                    state, DiceRead(state.attempt, each) if isinstance(each, Reading) else each, minute * 60
                )
            event = DiceRead(state.attempt, event[-1])
        elif isinstance(event, Reading | Refusal):
            state, _ = step(state, Pressed(), minute * 60)
            event = DiceRead(state.attempt, event)
        elif callable(event):
            event = RollStored(event(state.game.latest))
        state, effects = step(state, event, minute * 60)
        if isinstance(roll := effects and getattr(effects[-1], "result", None), Days):
            for stored in (RollStored(replace(roll, week=date(2027, 1, 3))), PlansChanged(planned(roll))):
                state, _ = step(state, stored, minute * 60)
        shown[name] = view(state)
    return shown
