"""Letting a phone in.

A phone that asks gets a number, which only its own page shows. Asking changes nothing at the table but for
one more choice at the end of the menu. The phone is let in when a person takes that and gives its number.
"""

from dataclasses import replace

from firmware.core import commands
from firmware.core.commands import Choice, Question, question
from firmware.core.events import Now
from firmware.core.screen import Screen, ScreenKind
from firmware.core.state import Phone, PhoneStatus, State
from firmware.errors import ConflictError, InputError
from procedure.dice import FACES

NUMBERS = tuple(10 * first + second for first in FACES for second in FACES)
WAITS_FOR_S = 600
# Until then a request keeps its number, so that a person who gives it late does not let another phone in.
FORGOTTEN_AFTER_S = 900
MAX_FROM_ONE_ADDRESS = 3  # So that it cannot take every number.
LET_IN = Screen(
    kind=ScreenKind.NOTICE, headline="A phone was let in", lines=("Not yours? Shut it out on the panel.",)
)


def ask(state: State, asking: commands.AskToPair, now: Now) -> State:
    """A phone that asks again carries on with its request."""
    state = follow_clock(state, now)
    if known := next((phone for phone in state.phones if phone.ticket == asking.ticket), None):
        if known.status is PhoneStatus.LET_IN:
            return state
        return _with_status(state, known, PhoneStatus.WAITING, now)
    outside = [phone for phone in state.phones if phone.status is not PhoneStatus.LET_IN]
    if sum(phone.address == asking.address for phone in outside) >= MAX_FROM_ONE_ADDRESS:
        raise ConflictError("This phone is asking in other windows. Use one of those, or try again later.")
    free = [
        number
        for number in NUMBERS
        if all(number != phone.number for phone in state.phones)
        and not any(_share_a_digit(number, phone.number) for phone in outside)
    ]
    if not free:
        raise ConflictError("Too many phones are asking. Try again in a quarter of an hour.")
    phone = Phone(asking.ticket, asking.address, free[asking.luck % len(free)], now.s)
    return replace(state, phones=(*state.phones, phone))


def let_in(state: State, number: int, now: Now) -> State:
    state = follow_clock(state, now)
    if not (phone := next((phone for phone in _waiting(state) if phone.number == number), None)):
        raise InputError(f"No phone is waiting with the number {number}.")
    state = _with_status(state, phone, PhoneStatus.LET_IN, now)
    return replace(state, phones_let_in=state.phones_let_in + 1).showing(LET_IN, now)


def follow_clock(state: State, now: Now) -> State:
    phones = tuple(
        replace(phone, status=PhoneStatus.CLOSED)
        if phone.status is PhoneStatus.WAITING and now.s - phone.since_s > WAITS_FOR_S
        else phone
        for phone in state.phones
        if now.s - phone.since_s <= FORGOTTEN_AFTER_S
    )
    return state if phones == state.phones else replace(state, phones=phones)


def menu_choices(state: State) -> list[Choice]:
    """The LEDs show this choice as Sunday alone, wherever in the menu it falls."""
    if not _waiting(state):
        return []

    def second_digit(first: int) -> Question:
        return _digit("Second digit?", [commands.LetIn(10 * first + second) for second in FACES])

    first_digit = _digit("First digit?", [commands.Ask(second_digit(first)) for first in FACES])
    return [Choice("Let a phone in", commands.Ask(first_digit), number=0)]


def _digit(prompt: str, for_each_face: list[commands.Command]) -> Question:
    """It opens on Never mind. So holds alone give no number, and a digit takes that many taps."""
    choices = [Choice(f"It is {face}", it) for face, it in zip(FACES, for_each_face, strict=True)]
    return replace(question(prompt, choices), selected=len(choices))


def _share_a_digit(number: int, other: int) -> bool:
    """If two numbers did, one slip could let the wrong phone in.

    >>> _share_a_digit(42, 45), _share_a_digit(42, 24)
    (True, False)
    """
    return number // 10 == other // 10 or number % 10 == other % 10


def _waiting(state: State) -> list[Phone]:
    return [phone for phone in state.phones if phone.status is PhoneStatus.WAITING]


def _with_status(state: State, phone: Phone, status: PhoneStatus, now: Now) -> State:
    changed = replace(phone, status=status, since_s=now.s)
    return replace(state, phones=tuple(changed if it is phone else it for it in state.phones))
