"""A whole game on the scorecard, with nothing but the mock pin, as the OLED and the LCD show it."""

from functools import partial

import numpy as np
import pytest

from firmware.core.games.scorecard_menu import SHORT_NAMES
from firmware.devices.displays.oled import draw
from firmware.devices.gpio import PushButton
from procedure.days import Day
from procedure.scorecard import Box, Card
from procedure.solver import best_box
from tests.rig import running
from tests.samples import eventually, picture

HANDS = ("12446", "44666", "66662", "44255", "66666")


class Player:
    def __init__(self, rig, oled, lcd):
        self.rig, self.oled, self.lcd, self.throws = rig, oled, lcd, 0

    def shows(self, *words):
        """The LCD's own memory must hold the words, and the OLED's the picture of that screen."""
        self.rig.device.loop.wait_until_shown()
        eventually(lambda: all(it in "\n".join(self.lcd.rows()) for it in words))
        pages = [np.array(draw(self.rig.screen, Day.SUNDAY, page)) for page in range(6)]
        eventually(lambda: any(np.array_equal(self.oled.picture(), page) for page in pages))

    def hold_until(self, done):
        self.rig.button.drive_low()
        eventually(done)
        self.rig.button.drive_high()
        self.rig.device.loop.wait_until_shown()

    def choose(self, label):
        while not self.rig.screen.lines[0].startswith(label):
            self.tap()
        self.shows(label)
        before = self.rig.screen
        self.hold_until(lambda: self.rig.screen != before)

    def menu(self, *labels):
        self.hold_until(lambda: self.rig.screen.headline == "Menu")
        for label in labels:
            self.choose(label)

    def tap(self):
        self.rig.tap()
        self.rig.device.loop.wait_until_shown()

    def throw(self):
        self.throws += 1
        self.rig.camera.scene = picture(f"hand-{(values := HANDS[self.throws % len(HANDS)])}")
        self.tap()
        return tuple(sorted(map(int, values)))


@pytest.mark.parametrize(
    "turns", [4, pytest.param(26, marks=pytest.mark.slow)], ids=["its start", "all of it"]
)
def test_two_players_play_with_only_the_button(home, chips, monkeypatch, turns):
    monkeypatch.setattr("firmware.app.PushButton", partial(PushButton, hold_s=0.25))
    with running(home, oled="ssd1306", lcd=True) as rig:
        player, cards = Player(rig, chips.oled, chips.lcd), [Card(), Card()]
        for name in ("Yahtzee", "Scorecard"):
            player.hold_until(lambda name=name: rig.screen.headline == name)
        player.menu("New game", "2 players")
        player.shows("Player 1 to")
        waiting = None
        for turn in range(turns):
            card, hand = cards[turn % 2], waiting or player.throw()
            if turn == 1:  # All three throws, and then the next player simply throws.
                *_, hand, waiting = (player.throw() for _ in range(3))
            else:
                waiting = None
                player.tap()
            best = best_box(card, hand)
            player.shows(f"Player {turn % 2 + 1}'s box?", f": {best.points}")
            box = Box.CHANCE if turn == 0 else best.box
            if turn == 0:
                assert box is not best.box
                player.choose("Ones")
                player.menu("Undo")
                player.tap()
            player.choose(SHORT_NAMES.get(box, box.words))
            cards[turn % 2] = card.fill(box, hand)
            assert rig.device.loop.snapshot.state.game.match.cards == tuple(cards)
        totals = sorted((card.total for card in cards), reverse=True)
        if turns == 26:
            player.shows(f"Player {1 + (cards[1].total > cards[0].total)} wins")
        player.menu("Standings")
        player.shows("Standings", str(totals[0]))
