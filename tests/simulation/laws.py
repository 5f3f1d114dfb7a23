"""What must hold after every step.

1. Every output shows the same plans, which are the model's, and a plan's dates lie in its week.
2. What was shown as saved outlasts a power cut. What was not says so.
3. Nothing is replaced or removed without a word, and the past never changes.
4. Undo undoes all of a thing, lessons included. The actions that undo something check this.
5. From any state, the button alone leads back to an answer.
6. The tray is learnt only from throws that were read unaided, and never at the cost of what a person set.
7. A slip can be put right on the spot, and no face is used before it is checked. The actions check this.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from firmware.core import commands, events
from firmware.core.machine import step, view
from firmware.core.screen import ScreenKind
from firmware.core.weeks import dates_in_words
from firmware.storage import clock, history
from firmware.storage.calibration import load_calibration
from firmware.storage.files import stamp_of
from firmware.storage.settings import load_settings
from tests.samples import DAYS
from vision.results import Reading

NAMES = ("this", "next")
EVENT = re.compile(rb"BEGIN:VEVENT.*?DTSTART[^:]*:(\S+).*?UID:(\S+).*?END:VEVENT", re.DOTALL)
ANSWERS = (ScreenKind.RESULT, ScreenKind.CELEBRATION, ScreenKind.START_OVER)


def iso(dates):
    return [when.isoformat() for when in dates]


class Laws:
    """An output is asked again only if something that it is made from has changed."""

    def __init__(self, house):
        self.house, self.bench = house, house.bench
        self._inputs, self._escaped_from, self._recorded = {}, set(), set()
        self._plans, self._finished, self._past_events = {}, [], {}
        self._calibration, self._next_id = self.bench.state.calibration, self.bench.state.next_id
        house.before = self._saved = house.everything()

    def check(self):
        house, state = self.house, self.bench.state
        if not state.not_saved:
            house.model.all_is_saved()
        now = house.everything()
        self._outputs_agree()
        self._the_saved_outlasts(now)
        self._nothing_goes_without_a_word(now)
        self._this_week_stays_asked_for()
        self._each_throw_is_told_once()
        self._the_button_leads_to_an_answer()
        self._only_sure_throws_are_learnt()
        house.before, house.may_change = now, set()
        house.was_cut = house.has_idled = False
        self.bench.watcher.screens.clear()
        self.bench.watcher.results.clear()

    def _is_new(self, name, *inputs):
        is_new, self._inputs[name] = self._inputs.get(name) != inputs, inputs
        return is_new

    def _outputs_agree(self):
        house, bench, paper = self.house, self.bench, self.house.paper
        plans = [(slip.number, slip.start, slip.dice) for slip in paper.marked("plan")]
        made_from = plans, paper.today, house.clock_is_set, bench.state.plans, bench.device, bench.state.title
        to_come = sorted(it.dates for it in paper.marked("plan") if it.dates[-1] >= paper.today)
        if bench.screen.kind is ScreenKind.EARLIER and house.game == "days" and not paper.marked("undated"):
            assert list(bench.screen.dates) == to_come[0], "law 1: the display"
            lit = {day.short for day in bench.screen.lit}
            assert lit == {day.short for day in bench.screen.week} == {f"{it:%a}" for it in to_come[0]}, (
                "law 1: the LEDs"
            )
            assert (bench.screen.today is not None) == (house.clock_is_set and paper.today in to_come[0])
        if self._is_new("panel", *made_from):
            self._check_the_panel_and_mqtt(
                [when for dates in to_come for when in dates if when >= paper.today]
            )
            self._check_the_feed()
        on_disk = [(it.time, it.dice, it.start, it.mark) for it in house.model.on_disk.slips.values()]
        if self._is_new("disk", on_disk, self._lines(), bench.state.not_saved):
            self._check_the_disk()
        if house.has_idled and house.clock_is_set and self._is_new("idle", *made_from):
            given_out = {event[2] for event in EVENT.finditer(bench.get("/calendar.ics"))}
            recorded = {EVENT.match(ics)[2] for ics in self._recorded_events() if ics}
            assert given_out == recorded, "law 2: an idle device records its events"
        if self._is_new("pair", bench.state.game.colours, stamp_of(bench.home.settings)):
            assert load_settings(bench.home).dice == bench.state.game.colours, "the pair has one owner"

    def _lines(self):
        paper = self.house.paper
        plans = [paper.plan(name) for name in NAMES]
        return [
            ((plan.start if plan else paper.week(name)).isoformat(), iso(plan.dates if plan else []))
            for name, plan in zip(NAMES, plans, strict=True)
        ]

    def _check_the_panel_and_mqtt(self, to_come):
        house, bench, page = self.house, self.bench, json.loads(self.bench.get("/api/state"))
        for name, (start, dates) in zip(NAMES, self._lines(), strict=True):
            week = page["weeks"][name]
            chosen = [day["date"] for day in week["dates"] if day["chosen"]]
            assert (week["week"], chosen, (week["plan"] or {"dates": []})["dates"]) == (
                start,
                dates,
                dates,
            ), "law 1"
            assert house.clock_is_set or not any(day["today"] for day in week["dates"]), (
                "no today without a clock"
            )
        weeks = [week.to_json() for week in bench.state.plans.weeks.values()]
        shown = [when for week in weeks for when in (*week["dates"], *week.get("other_dates", ()))]
        assert set(iso(to_come)) <= set(shown), "law 1: a plan is nowhere to be seen"
        if bench.mqtt:
            topics = {name.rpartition("/")[2]: payload for name, payload in bench.mqtt._retained.items()}
            assert [json.loads(topics[f"{name}_week"]) for name in NAMES] == weeks, "law 1: MQTT"
            next_date = min(to_come).isoformat() if to_come and house.clock_is_set else "None"
            is_today = next_date == house.paper.today.isoformat()
            assert (topics["next_date"], topics["today"] == "ON") == (next_date, is_today), "law 1: MQTT"

    def _check_the_feed(self):
        bench, paper = self.bench, self.house.paper
        found = list(EVENT.finditer(bench.get("/calendar.ics")))
        planned = sorted(paper.marked("plan"), key=lambda slip: slip.dates)
        first_with = {}  # A date that two plans have is one event.
        for slip in planned:
            first_with |= {when: slip for when in slip.dates if when not in first_with}
        days = [(slip, when) for when, slip in first_with.items()]
        assert len({event[2] for event in found}) == len(found) == len(days), "law 1: the feed"
        for event, (slip, when) in zip(found, days, strict=True):
            # A timed event is in UTC, and so may lie in the day before or after.
            off = abs(date.fromisoformat(event[1][:8].decode()) - when)
            assert off <= timedelta(days=len(event[1]) > 8), "law 1: the feed"
            if not self.house.clock_is_set:
                was = {ics for ics in self._recorded_events() if f"UID:{event[2].decode()}\r".encode() in ics}
                starts = {EVENT.match(ics)[1] for ics in was}
                moved = all(abs(date.fromisoformat(it[:8].decode()) - when).days > 0 for it in starts)
                assert moved or starts == {event[1]}, "law 3: an event has changed without a clock"
            elif when > paper.today:
                at = bench.device.settings.event_time
                start = datetime.combine(when, at).astimezone(UTC) if at else None
                is_ambiguous = at and at.hour == 1 and when.month in (3, 10, 11)  # The clocks may change.
                wanted = f"{start:%Y%m%dT%H%M%SZ}" if start else f"{when:%Y%m%d}"
                assert is_ambiguous or event[1].decode() == wanted, "law 1: an event's start"
            key, shown = (slip.number, slip.start, when), event[0] if paper.is_over(slip) else event[1]
            if when < paper.today and key in self._past_events and self.house.clock_is_set:
                assert self._past_events[key] in shown or shown in self._past_events[key], (
                    "law 3: a past event has changed"
                )
        if paper.plan("next") and self.house.rng.random() < 0.2:
            alone = {event[2] for event in EVENT.finditer(bench.get("/api/calendar.ics?week=next"))}
            assert len(alone) == 3 and alone <= {event[2] for event in found}, (
                "an imported day must be the feed's own event"
            )
        # The device records the events when it is idle, and only those that it has recorded can be held to.
        has_past = days and days[0][1] < paper.today and self._is_new("recorded", paper.today, bench.device)
        self._recorded = self._recorded_events() if has_past else self._recorded
        self._past_events = {
            (slip.number, slip.start, when): event[0] if paper.is_over(slip) else event[1]
            for event, (slip, when) in zip(found, days, strict=True)
            if when < paper.today - timedelta(1)
            and (event[0] in self._recorded)
            and not bench.state.not_saved
        }

    def _recorded_events(self):
        with history.database.reading(self.bench.home.history) as db:
            return {ics.strip().encode() for (ics,) in db.execute("SELECT ics FROM events")} if db else set()

    def _check_the_disk(self):
        """What another program finds there."""
        bench, stored = self.bench, []
        for row in history.rows(bench.home.history, game="days"):
            roll = row.as_roll()
            mark = {"current": "plan", "no days": "start over"}.get(roll.status, roll.status)
            stored.append((row.time, (row.blue, row.white), roll.week, mark))
        wanted = [(it.time, it.dice, it.start, it.mark) for it in self.house.model.on_disk.slips.values()]
        assert Counter(stored) == Counter(wanted), (
            f"law 2: the history differs by {set(stored) ^ set(wanted)}"
        )
        if not bench.state.not_saved and self._is_new("plan", self._lines()):
            lines = [(line["week"], line["dates"]) for line in bench.command("plan")[1]]
            assert lines == self._lines(), "law 1: `plan`"

    def _the_saved_outlasts(self, now):
        bench, kept = self.bench, ("card", "lessons")
        if self.house.was_cut:
            # Other players in the settings begin a new game, and the saved one becomes an earlier one.
            (match, earlier), (was, were) = now["card"], self._saved["card"]
            assert (was, were) == (match, earlier) or (*were, was)[: len(earlier)] == earlier, (
                "law 2: the card"
            )
            assert len(earlier) >= len(were) + (was.begun and was != match), "law 2: the card"
            assert now["lessons"] == self._saved["lessons"], "law 2: the lessons"
        if self.house.was_cut or not bench.state.not_saved:
            self._saved = {name: now[name] for name in kept}
        if bench.screen.kind in (*ANSWERS, ScreenKind.EARLIER):
            assert bench.screen.warning == bench.state.not_saved, "law 2: the screen must say so"

    def _nothing_goes_without_a_word(self, now):
        house, screens = self.house, self.bench.watcher.screens
        plans = {slip.number: (slip.dates, slip.dice) for slip in house.paper.marked("plan")}
        before, self._plans = self._plans, plans
        games = [match for match in (*now["card"][1], now["card"][0]) if match.over]
        finished, self._finished = self._finished, games
        if house.was_cut:
            return
        said = " ".join(line for screen in screens for line in screen.lines) + " ".join(self.bench.state.news)
        for number, (dates, dice) in before.items():
            if plans.get(number, [None])[0] != dates:
                words = (
                    dates_in_words(dates),
                    f"replaces {' '.join(DAYS[dice])}",
                    "Only this roll is corrected",
                )
                assert any(it in said for it in words) or " ".join(DAYS[dice]) in said, f"law 3: {dates} went"
                assert not house.paper.is_over(house.paper.slips[number]), "law 3: a past week has changed"
        assert games[: len(finished)] == finished, "law 3: a finished game has changed"
        if now["lessons"] != house.before["lessons"] and "lessons" not in house.may_change:
            assert "Learnt" in said or "Forgot" in said, "law 3: every lesson is announced"

    def _this_week_stays_asked_for(self):
        """Only a throw, a power cut or five minutes end it."""
        house, state = self.house, self.bench.state
        if house.asked_s is not None and not state.for_this_week:
            threw_for_another_game = state.last_played != "days" and self.bench.watcher.results
            assert threw_for_another_game or self.bench.up_s - house.asked_s > 300, "law 3: this week"
            house.asked_s = None
        assert state.for_this_week == (house.asked_s is not None), "law 3: nobody asked for this week"

    def _each_throw_is_told_once(self):
        """The outputs hear of no more new rolls than were given an id."""
        bench, state = self.bench, self.bench.state
        rolls = [it for it in bench.watcher.results if it["status"] in ("ok", "start_over")]
        new = sum(not (it.get("repeat") or it.get("corrected")) for it in rolls)
        before, self._next_id = self._next_id, state.next_id
        assert self.house.was_cut or not 0 <= state.next_id - before < new, "law 1: a roll was told twice"

    def _only_sure_throws_are_learnt(self):
        bench, before, now = self.bench, self._calibration, self.bench.state.calibration
        self._calibration, reopened = now, self._is_new("opened", bench.device)
        if self.house.was_cut:
            assert now == load_calibration(bench.home.calibration), "law 6: it begins from what was saved"
        if now is before or "calibration" in self.house.may_change:
            return
        rolls = [it for it in bench.watcher.results if it["status"] in ("ok", "start_over")]
        sure = sum(not (it.get("told") or it.get("repeat")) for it in rolls)
        if not reopened:  # Opening it goes back to what was saved.
            assert now.learnt.count <= before.learnt.count + sure, "law 6: it learnt from a doubt"
        pair = now.pair if "pair" in self.house.may_change else before.pair
        assert now == replace(before, learnt=now.learnt, pair=pair), "law 6: what a person set has changed"

    def _the_button_leads_to_an_answer(self):
        """It is tried on a copy of the state, once for each kind of state."""
        state, house = self.bench.state, self.house
        kind = type(state.activity), state.question and state.question.choices[0].label, state.game.name
        kind += state.game.in_mid_turn and state.game.latest.rolls_left, state.for_this_week, state.fault
        if kind in self._escaped_from:
            return
        self._escaped_from.add(kind)

        def send(event):
            nonlocal state
            state, effects = step(state, event, clock.moment())
            if any(isinstance(effect, events.ReadDice) for effect in effects):
                send(events.DiceRead(state.attempt, tray))

        tray, rolls = self.bench.tray, house.rolls
        send(events.CameraRecovered())
        for _ in range(30 if state.teaching else 0):
            takes = not state.question or view(state).lines[0].startswith(("It is", "Stop", "Discard"))
            send(events.Tick() if not state.teaching else commands.Hold() if takes else commands.Tap())
        tray, house.rolls = Reading(house.dice()), rolls + 1
        for _ in range(20):  # A new throw ends a question, unless that knew of no dice, or asks for a box.
            asks_for_a_box = state.question and state.question.prompt.endswith("box?")
            leaves = asks_for_a_box or (state.question and view(state).lines[0] == "Never mind")
            send(commands.Hold() if leaves else commands.Tap())
            if view(state).kind in ANSWERS:
                return
        raise AssertionError(f"law 5: no answer after {view(self.bench.state)}")
