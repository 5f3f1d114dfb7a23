"""The whole state machine. It has no I/O, and time arrives as an argument."""

from dataclasses import dataclass, replace

from firmware.core.events import (
    Broke,
    Capture,
    Effect,
    Event,
    Mended,
    NotStored,
    Pressed,
    Report,
    Seen,
    Store,
    Switched,
    Tick,
)
from firmware.core.game import Fields, Game, refusal_fields
from firmware.core.screen import Look, Screen
from vision.results import Outcome, Reading, Reason, Refusal

# How long news stays up before the game's resting screen returns. A result stays for good.
SHOWN_FOR_S = {Look.NEW_GAME: 2.5, Look.REFUSAL: 10, Look.START_OVER: 15, Look.CELEBRATION: 15}
# Longer than the wait for rolling dice and the camera's own time-out together.
ANSWER_WITHIN_S = 20
NO_ANSWER = "The camera is not answering. Check its cable."


@dataclass(frozen=True, kw_only=True)
class State:
    games: tuple[Game, ...]  # The one in play comes first.
    auto: bool = False
    attempt: int = 0
    reading: bool = False
    news: Screen | None = None
    since_s: float = 0  # When the reading began, or the news came.
    fault: str | None = None

    @property
    def game(self) -> Game:
        return self.games[0]

    @property
    def watching(self) -> Game | None:
        """The game whose throws are answered without a press, if any."""
        return self.game if self.auto and self.game.follows_auto else None


Step = tuple[State, list[Effect]]


def step(state: State, event: Event, now_s: float) -> Step:
    match event:
        case Pressed() if state.fault:
            return replace(state, attempt=state.attempt + 1), _failed(state, state.fault)
        case Pressed() if not state.reading:
            attempt = state.attempt + 1
            return replace(state, attempt=attempt, reading=True, news=None, since_s=now_s), [Capture(attempt)]
        case Seen(None, outcome) if state.watching and not state.reading and not state.fault:
            return _play(replace(state, attempt=state.attempt + 1, since_s=now_s), outcome)
        case Seen(attempt, outcome) if state.reading and attempt == state.attempt:
            return _play(replace(state, reading=False, since_s=now_s), outcome)
        case Switched(name) if name != state.game.name:
            games = (*state.games[1:], state.game)
            games = tuple(sorted(games, key=lambda game: game.name != name))
            dropped = _failed(state, "The game was switched before the dice were read.") * state.reading
            return replace(state, games=games, reading=False, news=games[0].opening(), since_s=now_s), dropped
        case Broke(message):
            return replace(state, fault=message, reading=False, news=None), _failed(
                state, message
            ) * state.reading
        case Mended():
            return replace(state, fault=None), []
        case NotStored(message) if state.game.latest:
            answer = state.game.latest.warned(message)
            return replace(
                state, games=(state.game.remember(answer), *state.games[1:]), news=answer.screen
            ), []
        case Tick() if state.reading and now_s - state.since_s > ANSWER_WITHIN_S:
            return step(state, Broke(NO_ANSWER), now_s)
        case Tick() if state.news and now_s - state.since_s > SHOWN_FOR_S.get(state.news.look, float("inf")):
            return replace(state, news=None), []
    return state, []


def view(state: State) -> Screen:
    if state.reading:
        screen = Screen(look=Look.READING, headline="Reading...")
    elif state.fault and not state.news:
        screen = Screen(look=Look.FAULT, headline="Fault", lines=(state.fault,))
    else:
        screen = state.news or state.game.resting()
    return replace(screen, attempt=state.attempt)


def _play(state: State, outcome: Outcome) -> Step:
    game = state.game
    if isinstance(outcome, Reading):
        played = game.throw(outcome)
        if not isinstance(played, Refusal):
            after, answer = played
            if (latest := game.latest) and answer.repeats(latest):
                return replace(state, news=latest.screen), [Report({**latest.fields, "repeat": True})]
            return _news(state, after, answer.fields, answer.screen)
        outcome = played
    if outcome.reason is Reason.NO_DICE and (ended := game.empty_tray()):
        return _news(state, *ended)
    return _news(state, game, refusal_fields(outcome), refusal_screen(outcome))


def refusal_screen(refusal: Refusal) -> Screen:
    return Screen(look=Look.REFUSAL, headline="No reading", lines=(refusal.message,))


def _news(state: State, game: Game, fields: Fields, screen: Screen) -> Step:
    state = replace(state, games=(game, *state.games[1:]), news=screen)
    return state, [Store(game.name, fields), Report(fields)]


def _failed(state: State, message: str) -> list[Effect]:
    fields = {"status": "error", "message": message}
    return [Store(state.game.name, fields), Report(fields)]
