"""What the plans should be, as the household would keep them on paper. It shares no code with the device."""

from copy import copy, deepcopy
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

from tests.samples import DAYS

NAMES = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


@cache
def among_seven_days(start, names):
    week = (start + timedelta(days) for days in range(7))
    return [when for when in week if NAMES[when.isoweekday() % 7] in names]


@dataclass(eq=False)
class Slip:
    """One roll. It lies on top of those that it replaced."""

    number: int
    dice: tuple[int, int]
    time: str
    start: date | None  # None until the clock is set.
    taken_back: int = 0
    covered_by: int | None = None

    @property
    def dates(self):
        return among_seven_days(self.start, tuple(DAYS[self.dice])) if self.start else []

    @property
    def mark(self):
        if not DAYS[self.dice]:
            return "start over"
        if self.taken_back:
            return "withdrawn"
        return "undated" if not self.start else "replaced" if self.covered_by else "plan"


@dataclass
class Paper:
    today: date
    first_day: str = "Sun"
    slips: dict[int, Slip] = field(default_factory=dict)

    def week(self, name):
        return self.next_whole_week(self.today - timedelta(6)) + timedelta(weeks=("this", "next").index(name))

    def next_whole_week(self, thrown):
        return among_seven_days(thrown, (self.first_day,))[0]

    def is_over(self, slip):
        return bool(slip.start) and slip.start + timedelta(6) < self.today

    def marked(self, mark):
        return [slip for slip in self.slips.values() if slip.mark == mark]

    def counts_for(self, slip, start):
        """Whether most of a roll's seven days are in this week."""
        return bool(slip.start) and not self.is_over(slip) and abs((slip.start - start).days) <= 3

    def plan(self, name):
        return next(
            (it for it in reversed(self.marked("plan")) if self.counts_for(it, self.week(name))), None
        )

    def rivals(self, slip):
        """The plans that a roll would replace."""
        start = slip.start and self.next_whole_week(slip.start - timedelta(3))
        return [it for it in self.marked("plan") if start and it is not slip and self.counts_for(it, start)]

    def add(self, slip):
        self.slips[slip.number] = slip = copy(slip)
        self._lay(slip)

    def change(self, number, **changes):
        """Pick a slip up, change it and lay it down again."""
        slip = self.slips[number]
        start, slip.start = slip.start, None
        for beneath in [it for it in self.slips.values() if it.covered_by == number and not self.is_over(it)]:
            beneath.covered_by = slip.covered_by
            if not slip.covered_by:
                self._lay(beneath)
        vars(slip).update({"start": start, "covered_by": None, **changes})
        self._lay(slip)

    def take_back(self, number):
        self.change(number, taken_back=1 + max(slip.taken_back for slip in self.slips.values()))

    def correct(self, number, dice):
        if DAYS[dice] and DAYS[self.slips[number].dice]:
            self.slips[number].dice = dice
        else:
            self.change(number, dice=dice)
        self.realign(only=number)

    def realign(self, only=None):
        """Each roll goes to the week that has most of its days, if no past date changes by that."""
        for slip in [self.slips[only]] if only else self.slips.values():
            if slip.start and slip.start != self.next_whole_week(slip.start) and not self.is_over(slip):
                moved = Slip(0, slip.dice, "", self.next_whole_week(slip.start - timedelta(3)))
                changed = set(slip.dates) ^ set(moved.dates)
                if all(when >= self.today for when in changed) and not self.is_over(moved):
                    slip.start = moved.start

    def _lay(self, slip):
        for rival in self.rivals(slip) if slip.mark == "plan" else []:
            rival.covered_by = slip.number


class Model:
    """The paper as the household sees it, and as it is on the disk."""

    def __init__(self, today):
        self.paper, self.on_disk, self._waiting = Paper(today), Paper(today), []

    def do(self, change, *args, **kwargs):
        today, first_day = self.paper.today, self.paper.first_day

        def again(paper):
            paper.today, paper.first_day = today, first_day
            change(paper, *args, **kwargs)

        again(self.paper)
        self._waiting.append(again)

    def all_is_saved(self):
        for again in self._waiting:
            again(self.on_disk)
        self._waiting = []

    def lose_the_unsaved(self):
        self._waiting = []
        self.from_another_program(lambda _: None)

    def from_another_program(self, change):
        today, first_day = self.on_disk.today, self.on_disk.first_day = self.paper.today, self.paper.first_day
        change(self.on_disk)
        self.paper = deepcopy(self.on_disk)
        for again in self._waiting:
            again(self.paper)
        self.paper.today, self.paper.first_day = today, first_day
