"""The scorecard's questions, by which a whole game is played with only the button."""

from collections.abc import Iterator

from firmware.core.commands import Ask, Choice, MakeMove, Question, question
from firmware.core.games.match import MAX_PLAYERS, Match
from procedure.scorecard import Box

# These would not fit the LCD beside their points.
SHORT_NAMES = {
    Box.THREE_OF_A_KIND: "3 of a kind",
    Box.FOUR_OF_A_KIND: "4 of a kind",
    Box.SMALL_STRAIGHT: "Sm. straight",
    Box.LARGE_STRAIGHT: "Lg. straight",
}


def choices(match: Match, revision: int, *, can_undo: bool, hide_advice: bool) -> Iterator[Choice]:
    def move(**what: object) -> MakeMove:
        return MakeMove({"seen": revision, **what})

    if match.hands:
        options = match.cards[match.seat].options(match.hands[-1])
        boxes = (
            Choice(
                f"{SHORT_NAMES.get(box, box.words)}: {options[box]}", move(box=box), list(Box).index(box) + 1
            )
            for box in (options if hide_advice else _best_first(match))
        )
        yield Choice(
            "Choose a box", Ask(question(f"{match.players[match.seat]}'s box?", boxes)), ends_turn=True
        )
    if can_undo:
        yield Choice("Undo", move(undo=True))
    if match.begun:
        yield Choice("Standings", Ask(_standings(match)))
    counts = sorted(range(1, MAX_PLAYERS + 1), key=lambda count: count != len(match.players))
    sizes = (
        Choice(f"{n} player{'s' * (n > 1)}", move(players=_names(match, n), new=True), n) for n in counts
    )
    yield Choice(
        "Give up" if match.begun and not match.over else "New game", Ask(question("New game for?", sizes))
    )


def _best_first(match: Match) -> list[Box]:
    from procedure.solver import expected_score

    card, hand = match.cards[match.seat], match.hands[-1]
    return sorted(card.options(hand), key=lambda box: -expected_score(card.fill(box, hand)))


def _standings(match: Match) -> Question:
    seats = sorted(range(len(match.players)), key=lambda seat: -match.cards[seat].total)
    rows = (Choice(f"{match.cards[seat].total} {match.players[seat]}", None, seat + 1) for seat in seats)
    return question("Standings", rows)


def _names(match: Match, count: int) -> list[str]:
    """The players so far, and as many numbered ones as are needed."""
    taken = {name.casefold() for name in match.players}
    numbered = (f"Player {n}" for n in range(len(taken) + 1, 3 * MAX_PLAYERS) if f"player {n}" not in taken)
    return [*match.players, *numbered][:count]
