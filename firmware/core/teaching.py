"""How the machine leads a person through *Teach my dice*."""

from dataclasses import replace

from firmware.core import commands, events
from firmware.core.commands import NEVER_MIND, Choice, Command, Question
from firmware.core.events import Now
from firmware.core.screen import Screen, ScreenKind
from firmware.core.sitting import NOTHING_LEARNT, Sitting, Stage
from firmware.core.state import State, Teaching


def choices_of(sitting: Sitting) -> tuple[Choice, ...]:
    """Its options. Each shows the pictures that it is about, and the LEDs give their value."""
    return tuple(
        Choice(
            option.label,
            commands.TeachOn(option.leads_to),
            option.value,
            pictures=sitting.pictures_for(option),
        )
        for option in sitting.options()
    )


def go_on(state: State, sitting: Sitting, now: Now, notice: Screen | None = None) -> State:
    """Ask for a face, or ask the sitting's question, or end it."""
    if sitting.stage is Stage.DROPPED:
        return state.showing(None, now)
    if sitting.stage is Stage.ACCEPTED:
        lit = state.game.opening_screen().lit
        done = Screen(kind=ScreenKind.NEW_GAME, headline="Teaching is done", lit=lit)
        return state.showing(done, now).doing(events.LearnSitting(sitting))
    question = None if sitting.face else Question(sitting.prompt, choices_of(sitting))
    state = replace(state, questions_asked=state.questions_asked + 1)
    return state.begin(Teaching(sitting, question), now, notice)


def on_button(state: State, teaching: Teaching, command: Command, now: Now) -> State | None:
    """A hold opens the options, which then work as any question does. None leaves it to the machine."""
    state, sitting, question = replace(state, game_before_hold=None), teaching.sitting, teaching.question
    match command:
        case commands.Tap() if question:
            return state.begin(Teaching(sitting, question.stepped()), now)
        case commands.Press() if not sitting.face:
            return replace(state, attempt=state.attempt + 1)
        case commands.Hold() if question:
            chosen = question.choices[question.selected].command
            return go_on(state, chosen.sitting if isinstance(chosen, commands.TeachOn) else sitting, now)
        case commands.Hold() | commands.LongHold(after_hold=False) if not question:
            menu = Question(sitting.prompt, (*choices_of(sitting), NEVER_MIND))
            return state.begin(Teaching(sitting, menu), now)
        case commands.LongHold():
            return state
    return None


def with_end_said(before: State, after: State) -> State:
    """Many things end a sitting. If it had pictures that were not accepted, that is said."""
    if not (before.teaching and before.teaching.pictures) or after.teaching:
        return after
    is_accepted = any(isinstance(effect, events.LearnSitting) for effect in after.effects)
    return after if is_accepted else after.saying(NOTHING_LEARNT)
