"""One of every screen, reached by playing the machine."""

from datetime import datetime, timedelta

from firmware.core.commands import (
    AskToPair,
    Hold,
    LetIn,
    LongHold,
    Press,
    Say,
    SwitchGame,
    TakeBack,
    Tap,
    Teach,
)
from firmware.core.events import CameraFailed, DiceRead, Now, SavingChanged, Tick
from firmware.core.games.days import DaysGame
from firmware.core.games.dice import DiceGame
from firmware.core.games.match import Match
from firmware.core.games.scorecard import ScorecardGame
from firmware.core.games.yahtzee import YahtzeeGame
from firmware.core.machine import step, view
from firmware.devices.cameras.pi import HUNG
from firmware.panel.setup import HELLO
from tests.samples import NOON, hand, new_state, pair
from vision.results import Reading, Reason, Refusal

SCRIPT = {
    "ready": Tick(),
    "reading": Press(),
    "three days": pair(2, 3),
    "start over": pair(1, 6),
    "refusal": hand("345"),
    "next week's plan": Tick(),
    "today is chosen": NOON + timedelta(days=3),
    "weekdays": [NOON, TakeBack(), Press(), pair(3, 5)],
    "not saved": SavingChanged("The disk is full."),
    "switched game": [SavingChanged(None), Hold()],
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
    "box by button": [Tap(), hand("44255"), Tap(), hand("44255")],
    "next choice": Tap(),
    "just dice": SwitchGame("dice"),
    "a total": hand("256"),
    "many dice": hand("123456123455"),
    "hello": Say(HELLO),
    "menu": LongHold(after_hold=False),
    "phone let in": [AskToPair("ticket", "phone", luck=0), LetIn(11)],
    "teaching": Teach(on=True),
    "fault": CameraFailed(HUNG),
}


def screens():
    scorecard = ScorecardGame(match=Match(players=("Ann", "Zoë")))
    state, time, shown = new_state(DaysGame(), YahtzeeGame(), DiceGame(), scorecard), NOON, {}
    for minute, (name, events) in enumerate(SCRIPT.items()):
        if isinstance(events, Reading | Refusal):
            events = [Press(), events]
        for event in events if isinstance(events, list) else [events]:
            time, event = (event, Tick()) if isinstance(event, datetime) else (time, event)
            event = DiceRead(state.attempt, event) if isinstance(event, Reading | Refusal) else event
            state, _ = step(state, event, Now(minute * 60, time))
        shown[name] = view(state)
    return shown
