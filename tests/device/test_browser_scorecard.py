"""The panel's Scorecard page."""

import re

import pytest

from procedure.scorecard import Card
from procedure.solver import best_box
from tests.device.browser import (
    DESKTOP,
    SMALL_PHONE,
    button,
    dice_in,
    expect,
    go_to,
    name_players,
    throw_and_read,
    wait_until,
)
from tests.samples import fixture

pytestmark = pytest.mark.slow

# Whether the element is what a finger would touch, at both its ends.
IS_UNCOVERED = """(e) => {
  const { left, right, top, height } = e.getBoundingClientRect();
  return [left + 4, right - 4].every((x) => e.contains(document.elementFromPoint(x, top + height / 2)));
}"""


def test_two_players_play_a_whole_game(visit, demo_link):
    page, names = visit(demo_link, DESKTOP), ["Ann", "<i>Bo</i>"]
    button(page, "Scorecard").click()
    name_players(page, names)
    cards = [Card(), Card()]

    def thrown(seat, left):
        values = throw_and_read(page)
        expect(page.locator("#result")).to_contain_text(re.compile(f"{names[seat]}:.*{left} throws? left"))
        expect(page.locator("#turn")).to_have_text(f"{names[seat]}'s turn")
        return values

    for turn in range(26):
        values = thrown(seat := turn % 2, 2)
        if turn == 0:  # She keeps her two lowest, visits the days, and throws again.
            for place, die in enumerate(button(page, re.compile("^Keep")).all()):
                if die.get_attribute("aria-pressed") != str(place < 2).lower():
                    die.click()
            go_to(page, "Play")
            for game in ("Days", "Scorecard"):
                button(page, game).click()
                expect(page.locator("#games [aria-pressed=true]")).to_have_text(game)
            expect(page.locator("#game #result [aria-pressed=true]")).to_have_count(2)
            kept, values = sorted(values)[:2], thrown(seat, 1)
            assert sorted(values[:2]) == kept
        box = next(iter(cards[seat].options(values))) if seat else best_box(cards[seat], values).box
        if turn == 2:
            button(page, "Empty tray").click()
            button(page, "Its button").click()
        else:
            button(page, f"{box.words}: {cards[seat].options(values)[box]}").click()
        cards[seat] = cards[seat].fill(box, values)
        expect(page.locator("#card button")).to_have_count(0)
    totals = [str(card.total) for card in cards]
    expect(page.locator("#card .total td")).to_have_text(totals)
    winner = names[cards[1].total > cards[0].total]
    expect(page.locator("#result")).to_contain_text(re.compile(f"{winner} wins.*Choices cost.*best play"))
    page.set_viewport_size({"width": 320, "height": 568})
    expect(page.locator("#turn")).to_have_text(f"{winner} wins")
    for part in ("#turn", "#card thead .leading"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    button(page, "Players").click()
    button(page, "New game").click()
    expect(page.locator("#card .total td")).to_have_text(["0", "0"])
    expect(page.locator("#past-games strong")).to_have_text(f"{winner}: {max(map(int, totals))}")
    button(page, "Undo").click()
    expect(page.locator("#card .total td")).to_have_text(totals)


def test_six_players_can_be_read_on_a_small_phone(visit, serve):
    rig, names = serve(mode="scorecard"), ["Ann", "Bo", "Christopher", "Dee", "Eve", "Flo"]
    page = visit(f"{rig.link}scorecard", SMALL_PHONE)
    name_players(page, names)
    for seat, name in enumerate(names):
        rig.press(("hand-44666", "hand-12446")[seat % 2])
        expect(page.locator("#card button")).to_have_count(13)
        heading = page.locator("#card [aria-current]", has_text=name)
        wait_until(page, lambda heading=heading: heading.evaluate(IS_UNCOVERED))
        page.locator("#card-scroller").evaluate("(e) => (e.scrollTop = e.scrollHeight)")
        assert heading.evaluate(IS_UNCOVERED)
        assert page.get_by_role("rowheader", name="Chance").evaluate(IS_UNCOVERED)
        for part in ("#turn", "#result .dice", "#press", "#undo-move"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        button(page, "Chance:").click()
        expect(page.locator("#card button")).to_have_count(0)


def test_hidden_advice_stays_hidden_on_the_card_and_for_a_photo(visit, serve):
    rig = serve(mode="scorecard")
    page, advice = visit(f"{rig.link}scorecard"), re.compile(r"Expected|Keep \d|House: 25|★")
    rig.press("hand-44666")
    for hidden in (False, True):
        if hidden:
            button(page, "Players").click()
            page.get_by_role("switch", name="Hide advice").click()
            expect(page.get_by_role("switch", name="Hide advice")).to_be_checked()
            page.keyboard.press("Escape")
        expect(page.locator("#result .die")).to_have_count(5)
        page.set_input_files("#photo", fixture("hand-66662"))
        expect(page.locator("#photo-result .die")).to_have_count(5)
        for part in ("#game", "#photo-result"):
            assert bool(advice.search(page.locator(part).inner_text())) != hidden
        assert bool(page.locator("#photo-result .kept").count()) != hidden
        page.keyboard.press("Escape")


def test_the_dice_to_correct_keep_their_places(visit, serve):
    rig = serve(mode="scorecard")
    page, choices = visit(f"{rig.link}scorecard"), "#tell-dice button"
    lying = [die["value"] for die in sorted(rig.press("hand-12446")["dice"], key=lambda die: die["x"])]
    for place, value in ((lying.index(1), 6), (lying.index(2), 5)):
        page.click("#correct")
        expect(page.locator(choices)).to_have_text(list(map(str, lying)))
        page.locator(choices).nth(place).click()
        button(page.locator("#tell-faces"), str(value)).click()
        lying[place] = value
        expect(page.locator("#tell")).to_be_hidden()
        wait_until(
            page,
            lambda: [int(name.split()[1][0]) for name in dice_in(page.locator("#result"))] == sorted(lying),
        )
    expect(button(page, "Chance: 25")).to_be_visible()


def test_a_second_yahtzee_says_that_it_earns_a_bonus(visit, serve):
    rig = serve(mode="scorecard")
    page = visit(f"{rig.link}scorecard")
    rig.press("hand-66666")
    expect(button(page, "Yahtzee: 50")).to_be_visible()
    expect(page.locator("#result")).not_to_contain_text("100")
    button(page.locator("#card"), "Yahtzee: 50").click()
    expect(page.locator("#card button")).to_have_count(0)
    rig.press(rig.camera.scene[::-1, ::-1].copy())
    expect(page.locator("#result")).to_contain_text(re.compile("100 bonus|bonus.*100"))


def test_every_choice_of_the_buttons_question_is_a_button(visit, serve):
    rig = serve(mode="scorecard")
    page = visit(f"{rig.link}scorecard", SMALL_PHONE)
    rig.press("hand-44666")
    expect(page.locator("#result .die")).to_have_count(5)
    expect(page.locator("#result")).not_to_contain_text("Press again")
    rig.press()  # A second press on the same dice asks for the box.
    choices = page.locator("#result .choices button")
    expect(choices).to_have_count(14)
    expect(choices.last).to_have_text("Never mind")
    choices.filter(has_text="Chance").click()
    expect(page.locator("#card .total td")).to_have_text("26")


def test_after_three_throws_the_demos_button_leads_to_the_boxes(visit, demo_link):
    page = visit(f"{demo_link}scorecard")
    button(page, "Open the scorecard").click()
    for words in ("2 throws left", "1 throw left", "last throw"):
        throw_and_read(page)
        expect(page.locator("#result")).to_contain_text(words)
    go_to(page, "Play")
    button(page, "Choose a box").click()
    expect(button(page, "advised")).to_be_focused()
