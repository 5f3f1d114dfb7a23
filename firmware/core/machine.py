"""The whole state machine. It has no I/O, and time arrives as an argument."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from firmware.core import events
from firmware.core.events import Effect, Event
from firmware.core.game import Game, check_outcome, play
from firmware.core.games import GAMES
from firmware.core.plans import Plans
from firmware.core.results import Fault, Refused, Result
from firmware.core.screen import Screen, ScreenKind
from vision.results import Outcome, Reading
from vision.stream import throws
from vision.stream.observations import AtRest, InMotion
from vision.stream.throws import Throw, TrayState

# How long a screen stays up before the idle one returns. A result stays, unless a plan follows it.
SHOWN_FOR_S = {
    ScreenKind.NEW_GAME: 2.5,
    ScreenKind.REFUSAL: 10,
    ScreenKind.START_OVER: 15,
    ScreenKind.CELEBRATION: 15,
}
DAYS_SHOWN_FOR_S = 300
HALF_THROWN = Screen(
    kind=ScreenKind.READY, headline="One more die", lines=("Throw the other die too, or press to use these.",)
)
# Longer than waking the camera, the wait for rolling dice and the camera's own time-out together.
ANSWER_WITHIN_S = 20
NO_ANSWER = "The camera is not answering. Check its cable."


@dataclass(frozen=True, kw_only=True)
class State:
    games: tuple[Game, ...]  # The one in play comes first, and then the one before it.
    trays: Mapping[str, TrayState] = field(default_factory=dict)  # What each game knows of the dice.
    plans: Plans | None = None
    auto: bool = False
    attempt: int = 0
    reading: bool = False
    news: Screen | None = None  # What is shown in place of the idle screen.
    since_s: float = 0  # When the reading began, or the news came.
    fault: str | None = None

    @property
    def game(self) -> Game:
        return self.games[0]

    @property
    def tray(self) -> TrayState:
        dice = self.game.latest.dice if self.game.latest else ()
        tray = self.trays.get(self.game.name, TrayState(answered=Throw(dice)))
        return tray if dice else replace(tray, answered=None)

    @property
    def watching(self) -> bool:
        """Whether throws are answered without a press."""
        return self.auto and self.game.follows_auto

    def with_game(self, game: Game) -> "State":
        return replace(self, games=(game, *self.games[1:]))

    def with_tray(self, tray: TrayState) -> "State":
        return replace(self, trays={**self.trays, self.game.name: tray})


Step = tuple[State, list[Effect]]


def step(state: State, event: Event, now_s: float) -> Step:
    """The state after an event, and what the loop must then do."""
    match event:
        case events.Pressed() if state.fault:
            return replace(state, attempt=state.attempt + 1), _failure(state, state.fault)
        case events.Pressed() if not state.reading:
            state = replace(state, attempt=state.attempt + 1, reading=True, news=None, since_s=now_s)
            return state, [events.ReadDice(state.attempt, now_s)]
        case events.DiceRead(attempt, outcome) if state.reading and attempt == state.attempt:
            return _answer_press(replace(state, reading=False, since_s=now_s), outcome)
        case events.WatchingRestarted():
            return state.with_tray(TrayState(answered=state.tray.answered)), []
        case events.Observed(InMotion(outcome)) if state.watching:
            return state.with_tray(throws.after_motion(state.tray, outcome)), []
        case events.Observed(AtRest() as rest) if state.watching and not state.reading and not state.fault:
            return _answer_rest(state, rest, now_s)
        case events.MoveMade(move):
            return _show(replace(state, since_s=now_s), *state.game.play_move(move))
        case events.SwitchGame(name) if name != state.game.name:
            return _switch_game(state, name or _next_game(state), now_s)
        case events.CameraFailed(message):
            effects = _failure(state, message) if state.reading else []
            return replace(state, fault=message, reading=False, news=None), effects
        case events.CameraRecovered():
            return replace(state, fault=None), []
        case events.RollStored(roll):
            game = replace(state.game, latest=replace(roll, repeat=False))
            return replace(state.with_game(game), news=roll.screen()), []
        case events.PlansChanged(plans):
            return replace(state, plans=plans, news=None if _is_outdated(state, plans) else state.news), []
        case events.Tick() if state.reading and now_s - state.since_s > ANSWER_WITHIN_S:
            state, effects = step(state, events.CameraFailed(NO_ANSWER), now_s)
            return state, [*effects, events.CheckCamera()]
        case events.Tick() if state.news and now_s - state.since_s > _shown_for_s(state.game, state.news):
            return replace(state, news=None), []
    return state, []


def view(state: State) -> Screen:
    """What every display shows in this state."""
    if state.reading:
        screen = Screen(kind=ScreenKind.READING, headline="Reading...")
    elif state.news:
        screen = state.news
    elif state.fault:
        screen = Fault(state.fault).screen()
    elif state.watching and state.tray.half_thrown:
        screen = HALF_THROWN
    elif state.game.shows_plan and state.plans and (plan := state.plans.screen()):
        screen = plan
    else:
        screen = state.game.idle_screen() or replace(state.game.opening_screen(), kind=ScreenKind.READY)
    return replace(screen, attempt=state.attempt)


def _shown_for_s(game: Game, screen: Screen) -> float:
    return SHOWN_FOR_S.get(screen.kind, DAYS_SHOWN_FOR_S if game.shows_plan else float("inf"))


def _is_outdated(state: State, plans: Plans) -> bool:
    """Whether the days on show have just stopped being a plan with those dates."""

    def stands(among: Plans | None) -> bool:
        standing = filter(None, (among.this.plan, among.next.plan, among.undated) if among else ())
        return any((plan.days.dates, plan.days.screen().lit) == shown for plan in standing)

    shown = (state.news.dates, state.news.lit) if state.news and state.news.week else None
    return stands(state.plans) and not stands(plans)


def _answer_press(state: State, outcome: Outcome) -> Step:
    """Play a new throw. Without one, give the last answer again."""
    game, checked = state.game, check_outcome(state.game, outcome)
    if isinstance(checked, Reading) and game.latest:
        shown = [die.value for die in game.latest.screen().dice]
        if not throws.is_new_throw(state.tray, checked, keeps_dice=game.in_mid_turn, corrected_to=shown):
            state = state.with_tray(throws.after_answer(state.tray, checked))
            return _show(state, game, replace(game.latest, repeat=True))
    game, result = play(game, checked)
    answered = result.refusal if isinstance(result, Refused) else checked
    return _show(state.with_tray(throws.after_answer(state.tray, answered)), game, result)


def _answer_rest(state: State, rest: AtRest, now_s: float) -> Step:
    """Play dice that have come to rest with no press, if they are a new throw."""
    checked = check_outcome(state.game, rest.outcome)
    tray, is_new = throws.after_rest(
        state.tray, replace(rest, outcome=checked), every_die=state.game.shows_plan
    )
    if not is_new:
        return replace(state.with_tray(tray), news=None if tray.half_thrown else state.news), []
    state = replace(state.with_tray(tray), attempt=state.attempt + 1, since_s=now_s)
    return _show(state, *play(state.game, checked))


def _show(state: State, game: Game, result: Result | None) -> Step:
    """Go on with this game, and ask for it to be saved and for its result to be stored."""
    effects: list[Effect] = []
    if (saved := game.to_saved()) and saved != state.game.to_saved():
        effects.append(events.SaveGame(game.name, saved))
    if result:
        effects.append(events.StoreAndPublish(game.name, result))
    return replace(state.with_game(game), news=result.screen() if result else None), effects


def _next_game(state: State) -> str:
    """A hold goes to the main game, and from there to one that is under way, or else to the last one."""
    main = next(iter(GAMES))
    return main if state.game.name != main else min(state.games[1:], key=lambda game: not game.under_way).name


def _switch_game(state: State, name: str, now_s: float) -> Step:
    games = tuple(sorted(state.games, key=lambda game: game.name != name))
    after = replace(state, games=games, reading=False, news=games[0].opening_screen(), since_s=now_s)
    effects = _failure(state, "The game was switched before the dice were read.") if state.reading else []
    return after, [*effects, events.SetWatching(after.watching)] if state.auto else effects


def _failure(state: State, message: str) -> list[Effect]:
    return [events.StoreAndPublish(state.game.name, Fault(message))]
