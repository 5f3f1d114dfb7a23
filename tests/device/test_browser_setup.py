"""The panel's Set up page, and teaching it the owner's dice."""

import re

import pytest

from procedure.dice import Colour
from tests.device.browser import (
    DESKTOP,
    button,
    expect,
    go_to,
    in_words,
    state_of,
    throw_and_read,
    wait_for_redraw,
    wait_until,
)
from tests.rendered_rig import RenderedRig
from tests.samples import DAYS, fixture, picture

pytestmark = pytest.mark.slow


def point_in_picture(page, x, y):
    """Where a pixel of the camera's is on the page."""
    script = "(e, [x, y]) => new DOMPoint(x, y).matrixTransform(e.getScreenCTM()).toJSON()"
    point = page.locator("#outlines").evaluate(script, [x, y])
    return point["x"], point["y"]


def test_a_tray_area_is_a_draft_until_it_is_saved(visit, demo_link):
    page = visit(f"{demo_link}setup", DESKTOP)
    saved, draft = page.locator("#outlines .outside"), page.locator("#outlines .draft")
    expect(saved).to_have_count(1)
    for name, area in (("Close", "M0 0H640V480H0Z$"), ("Save area", "M160 120H480V360")):
        button(page, "Set tray area").click()
        page.get_by_label("Right").fill("5")
        button(page, "Save area").click()
        expect(page.locator("#area #field-error")).to_contain_text("10%")
        page.mouse.move(*point_in_picture(page, 160, 120))
        page.mouse.down()
        page.mouse.move(*point_in_picture(page, 480, 360))
        page.mouse.up()
        expect(page.locator("#field-error")).to_have_count(0)
        expect(draft).to_have_attribute("d", re.compile("M160 120"))
        expect(saved).to_have_attribute("d", re.compile("M0 0H640V480H0Z$"))
        button(page.locator("#area"), name).click()
        expect(draft).to_have_count(0)
        expect(saved).to_have_attribute("d", re.compile(area))


def test_the_camera_and_its_calibration_are_told_in_an_owners_words(visit, serve):
    rig = serve()
    rig.camera.scene = picture("blurred")
    page = visit(f"{rig.link}setup")
    for scene, words in (("blurred", "Blurred"), ("roll-3-5", "Sharp")):
        rig.camera.scene = picture(scene)
        expect(page.locator("#focus")).to_have_text(words)
    calibrate = page.locator("#calibrate")
    calibrate.click()
    expect(page.locator("#calibrated")).to_have_text("Calibrated")
    rig.camera.scene = picture("empty")
    calibrate.click()
    expect(page.locator("#message.error")).to_contain_text("no dice")
    expect(page.locator("#calibrated")).to_have_text("Calibrated")  # The earlier one still stands.
    expect(page.get_by_text("Not calibrated")).to_have_count(0)
    button(page, "Forget calibration").click()
    button(page.locator("#confirm"), "Forget").click()
    expect(page.locator("#calibrated")).to_have_text("Not yet")


def test_what_it_has_learnt_is_shown_as_is_a_thing_in_the_way_and_it_can_be_forgotten(visit, serve):
    rig, tray = serve(mode="dice"), RenderedRig(0)
    page = visit(f"{rig.link}setup")
    for count, words in ((4, "4 of 10 throws"), (6, "Learnt")):
        for _ in range(count):
            rig.press(tray.frame(dice := tray.throw([Colour.BLUE, Colour.WHITE])))
        expect(page.locator("#calibrated")).to_have_text(words)
    expect(page.locator("#learnt")).to_contain_text("the empty floor and where dice come to lie")
    rig.press(tray.frame(dice, tray.card_over(dice[0])))
    expect(page.locator("#outlines .doubt")).to_have_count(1)
    assert state_of(page)["answer"]["look"] == "refusal", "the dice are not said to have moved"
    button(page, "Forget calibration").click()
    button(page.locator("#confirm"), "Forget").click()
    expect(page.locator("#calibrated")).to_have_text("Not yet")
    expect(page.locator("#learnt")).to_be_empty()


def test_a_die_in_doubt_is_told_by_tapping_it_and_its_picture_can_be_forgotten(visit, demo_link):
    page = visit(demo_link, DESKTOP)
    button(page, "Numerals").click()
    thrown = throw_and_read(page)
    expect(button(page, "Tell it")).to_be_visible()
    expect(page.locator("#result")).not_to_contain_text("hold the button")
    doubts = state_of(page)["last_read"]["doubts"]
    page.mouse.click(*point_in_picture(page, doubts[0]["x"], doubts[0]["y"]))
    for doubt in doubts:
        expect(page.locator("#tell-dice [aria-pressed=true]")).to_have_accessible_name(
            re.compile(doubt["colour"])
        )
        button(page.locator("#tell-faces"), str(thrown[doubt["colour"] == "white"])).click()
    expect(page.locator("#result .headline")).to_have_text(in_words(DAYS[tuple(thrown)]))

    go_to(page, "Set up")
    pictures = page.locator("#taught img")
    expect(pictures).to_have_count(len(doubts))
    pictures.first.scroll_into_view_if_needed()
    wait_until(page, lambda: pictures.first.evaluate("(e) => e.naturalWidth"))
    pictures.first.click()
    button(page.locator("#confirm"), "Forget").click()
    expect(pictures).to_have_count(len(doubts) - 1)


def test_teaching_is_led_face_by_face(visit, demo_link):
    page = visit(f"{demo_link}setup", DESKTOP)
    headline = page.locator("#result .headline")
    button(page, "Numerals").click()
    button(page, "Teach my dice").click()
    for face in "123456":
        expect(headline).to_contain_text(face)
        expect(button(page, "Stop")).to_be_visible()
        button(page, "Show this face").click()
    button(page, "Use these faces").click()
    expect(button(page, "Throw the dice")).to_be_visible()
    days = DAYS[tuple(throw_and_read(page))]
    expect(headline).to_have_text(in_words(days))
    go_to(page, "Set up")
    expect(page.locator("#taught li")).to_have_count(12)
    button(page, "Forget all").click()
    button(page.locator("#confirm"), "Forget").click()
    expect(page.locator("#taught-count")).to_have_text("None yet")


def test_two_other_colours_can_be_used(visit, serve):
    rig = serve()
    page = visit(rig.link)
    rig.press("red-yellow")
    button(page, "Use these two dice").click()
    expect(page.locator("#result .chosen")).to_have_count(3)
    go_to(page, "Weeks")
    button(page, "Type a roll").click()
    expect(page.locator("#roll legend")).to_have_text([re.compile("red|yellow")] * 2)


def test_settings_are_saved_and_in_use_without_a_reload(visit, demo_link):
    page = visit(f"{demo_link}setup")

    def save():
        button(page, "Save settings").click()
        expect(page.locator("#message.news")).to_contain_text("Saved, and in use.")

    button(page, "Choose displays").click()
    page.get_by_label("The OLED's address").select_option("0x3D")
    page.get_by_role("switch", name="Seven LEDs").click()
    save()
    expect(page.locator("#displays-state")).to_have_text("OLED")
    button(page, "Dice and games").click()
    page.get_by_label("Plays blue").select_option("Red")
    page.get_by_role("switch", name="Yahtzee").click()
    save()
    button(page, "MQTT").click()
    page.get_by_label("The broker's name").fill("mqtt://localhost")
    button(page, "Save settings").click()
    expect(page.locator("#settings #field-error")).to_contain_text("no mqtt://")
    button(page.locator("#settings"), "Close").click()
    go_to(page, "Play")
    expect(page.locator("#games button")).to_have_text(["Days", "Scorecard", "Dice"])
    days = DAYS[tuple(throw_and_read(page))]
    expect(page.locator("#result .headline")).to_have_text(in_words(days))
    assert state_of(page)["colours"] == ["red", "white"]


def test_a_backup_is_downloaded_restored_and_undone(visit, demo_link, tmp_path):
    page = visit(demo_link)
    throw_and_read(page)
    expect(page.locator("#result .chosen")).to_have_count(3)
    go_to(page, "Set up")
    with page.expect_download() as download:
        button(page, "Get a backup").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.set_input_files("#backup-file", fixture("empty"))
    expect(page.locator("#message")).to_contain_text("not a Bluesday backup")
    page.set_input_files("#backup-file", file)
    expect(page.locator("#confirm")).to_contain_text("rolls stay as they are")
    button(page.locator("#confirm"), "Restore").click()
    expect(page.locator("#message")).to_contain_text("Restored.")
    page.request.post(
        page.url.replace("setup", "api/plan"), data={"blue": 3, "white": 5, "week": "this", "replace": True}
    )
    for verb, will, said in (
        ("Undo", "leave", "undone"),
        ("Redo", "join", "again"),
        ("Undo", "leave", "undone"),
    ):
        button(page, f"{verb} the restore").click()
        expect(page.locator("#confirm")).to_contain_text(re.compile(f"1 roll, thrown on .*, will {will} the"))
        button(page.locator("#confirm"), verb).click()
        expect(page.locator("#message")).to_contain_text(said)
    go_to(page, "Weeks")
    expect(page.locator("#rolls time")).to_have_count(1)


def test_a_first_visit_is_led_from_the_displays_to_a_first_answer_and_a_later_one_is_not(visit, serve):
    rig = serve()
    rig.camera.scene = picture("roll-3-5")
    page = visit(rig.link, guided=True)
    title = page.locator("#guide-title")
    expect(title).to_have_text("1 of 5: Choose the displays")
    button(page, "Light them").click()
    wait_until(page, lambda: rig.screen.headline == "Hello")
    button(page, "Next").click()
    expect(page.locator("#focus")).to_have_text("Sharp")
    page.reload()
    expect(title).to_have_text("2 of 5: Aim the camera")
    button(page, "Next").click()
    expect(button(page, "Set tray area")).to_be_visible()
    expect(page.locator("#calibrate")).to_be_hidden()
    button(page, "Next").click()
    page.click("#calibrate")
    expect(page.locator("#calibrated")).to_have_text("Calibrated")
    button(page, "Next").click()
    button(page, "Go and throw").click()
    rig.tap()
    expect(page.locator("#result .headline")).to_have_text(in_words(DAYS[3, 5]))
    later = visit(rig.link, guided=True)
    wait_for_redraw(later)
    expect(later).to_have_title("Play · Bluesday")
