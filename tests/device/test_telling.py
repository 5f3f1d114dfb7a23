"""Dice that the reader cannot read, or whose colours it does not expect, put right at the table."""

import json
import shutil
from dataclasses import replace

import cv2
import pytest

from firmware.core import commands, events
from firmware.core.calibration import Calibration
from firmware.core.game import BLUE_AND_WHITE
from firmware.core.games.dice import DiceGame
from firmware.core.lessons import Lesson
from firmware.core.screen import leds_for
from firmware.errors import InputError
from firmware.panel.routes import create_app
from firmware.storage import taught
from firmware.storage.settings import load_settings
from procedure.dice import FACES
from tests.benchmarks.taught import MAKES, Owner
from tests.device.test_scorecard import table
from tests.firmware.test_machine import EMPTY, Machine
from tests.rig import running
from tests.samples import DAYS, FIXTURES, die, eventually, fixture, hand, pair, picture
from vision.results import Doubt, Reason, Refusal
from vision.stages.pair import learn
from vision.stream.observations import AtRest


@pytest.fixture
def numerals():
    return Owner(3, MAKES["numerals"])


def in_doubt(reason=Reason.UNCLEAR, guess=4):
    doubt = Doubt(x=100, y=100, size=50, reason=reason, guess=guess, **looks_of(die(1, "blue")))
    return Refusal(reason, "Unsure.", (die(5, "white", 200),), (doubt,))


def looks_of(sighting):
    return {name: getattr(sighting, name) for name in ("colour", "colour_odds", "body")}


def asking_for_the_face():
    machine = Machine()
    machine.press(in_doubt())
    for event in (commands.Hold(), commands.LongHold(), commands.Hold()):
        machine.send(event)
    return machine


def test_the_best_guess_comes_first_and_the_leds_show_its_value():
    machine = asking_for_the_face()
    assert (machine.screen.headline, machine.screen.lines[0], machine.screen.lit) == (
        "Blue die?",
        "It shows 4",
        leds_for(4),
    )
    machine.send(commands.Tap())
    machine.send(events.DiceRead(machine.state.attempt, in_doubt()))
    machine.send(commands.Hold())
    assert (machine.stored[-1]["days"], machine.stored[-1]["told"]) == (DAYS[1, 5], True)


def test_someone_who_mends_a_refusal_and_taps_gets_a_fresh_read_even_with_a_question_open():
    machine = asking_for_the_face()
    machine.send(commands.Tap())
    machine.send(events.DiceRead(machine.state.attempt, pair(3, 5)))
    assert (machine.state.question, machine.stored[-1]["days"], "told" in machine.stored[-1]) == (
        None,
        DAYS[3, 5],
        False,
    )


@pytest.mark.parametrize(
    "event", [events.Tick(), events.Observed(AtRest(pair(2, 2, x=500)))], ids=["time", "a throw"]
)
def test_a_question_ends_with_a_new_throw_or_a_while_without_a_press(event):
    machine = asking_for_the_face()
    assert machine.send(event, after_s=60) == [events.SetWatching(False)]
    assert machine.state.question is None


@pytest.mark.parametrize("reason", [Reason.LEANING, Reason.CUT_OFF, Reason.COVERED, Reason.MOVING])
def test_a_die_that_is_not_flat_and_in_view_cannot_be_told(reason):
    machine = Machine()
    machine.press(in_doubt(reason))
    with pytest.raises(InputError, match="flat and in view"):
        machine.send(commands.Tell((3,), by_question=False))


def test_a_correction_uses_up_no_throw_at_yahtzee():
    machine = Machine()
    machine.send(commands.SwitchGame("yahtzee"))
    machine.press(hand("44446"))
    machine.send(commands.CorrectDie(4, 3))
    assert [machine.stored[-1][name] for name in ("values", "rolls_left", "told")] == [
        [3, 4, 4, 4, 4],
        2,
        True,
    ]
    assert [machine.press(hand(values))["repeat"] for values in ("44446", "44443", "44446")] == [True] * 3


@pytest.mark.slow
def test_a_told_face_is_remembered_and_no_other_is_given_its_value(home, bluesday, numerals, tmp_path):
    with running(home) as rig:
        panel = create_app(rig.device, None).test_client()
        refusal = rig.press(numerals.throw([3, 5])[0])
        assert (refusal["reason"], refusal["dice"]) == ("unfamiliar", [])
        for bad in ([3], [3, 7], [3, "5"], [True, 1]):
            assert panel.post("/api/tell", json={"values": bad}).status_code == 400
        values = [{"blue": 3, "white": 5}[doubt["colour"]] for doubt in refusal["doubts"]]
        assert [panel.post("/api/tell", json={"values": values}).status_code for _ in range(2)] == [202, 400]
        assert (rig.lit(), bluesday("history", "--json").json[0]["told"]) == (DAYS[3, 5], True)
        again = rig.press(frame := numerals.throw([3, 5])[0])
        assert (again["days"], "told" in again, "repeat" in again) == (DAYS[3, 5], False, False)
        assert [rig.press(numerals.throw([n, 6])[0])["dice"] for n in (2, 5)] == [[], []]
        cv2.imwrite(str(photo := tmp_path / "photo.png"), frame)
        assert bluesday("days", "--json", photo).json[0]["days"] == DAYS[3, 5]
        first, _ = panel.get("/api/taught").json["pictures"]
        assert panel.get(f"/api/taught/{first['id']}.png").data.startswith(b"\x89PNG")
        panel.post("/api/taught/forget", json={"id": first["id"]})
        assert len(rig.press(frame)["doubts"]) == 1


def test_a_correction_is_about_one_roll_until_a_lesson_is_asked_for_and_both_can_be_undone(home, bluesday):
    def blue_read_later():
        return bluesday("days", "--json", fixture("roll-3-5")).json[0]["dice"][0]

    with running(home) as rig:
        panel = create_app(rig.device, None).test_client()
        rig.press("roll-2-2")
        rig.press("roll-3-5")
        assert panel.post("/api/correct", json={"die": 0, "value": 4, "attempt": 1}).status_code == 400
        assert panel.post("/api/correct", json={"die": 0, "value": 4, "attempt": 2}).status_code == 202
        assert (rig.lit(), rig.stored) == (DAYS[4, 5], [" ".join(DAYS[roll]) for roll in ((2, 2), (4, 5))])
        assert (blue_read_later()["value"], rig.press()["repeat"]) == (3, True)
        assert "read this blue face as 3" in panel.post("/api/remember").json["message"]
        panel.post("/api/remember", json={"confirmed": True})
        assert (blue_read_later()["value"], blue_read_later()["taught"]) == (4, True)
        assert panel.get("/api/state").json["news"] == ["Learnt the blue 4."]
        panel.post("/api/undo-told")
        assert (blue_read_later()["value"], rig.lit()) == (3, DAYS[4, 5])
        panel.post("/api/undo-told")
        assert (rig.lit(), len(bluesday("history", "--json").json[1]["corrections"])) == (DAYS[3, 5], 2)
        panel.post("/api/undo")
        assert rig.lit() in (DAYS[2, 2], [])  # A plan winks off now and then.


def test_a_corrected_throw_that_still_lies_there_is_no_new_one_after_a_restart(home):
    with running(home) as rig:
        rig.press("roll-3-5")
        create_app(rig.device, None).test_client().post("/api/correct", json={"die": 0, "value": 4})
    with running(home) as rig:
        assert (rig.press("roll-3-5")["days"], len(rig.stored)) == (DAYS[4, 5], 1)


@pytest.mark.parametrize("stored", [4, 0])
@pytest.mark.parametrize("agrees", [True, False])
def test_a_version_1_lesson_against_plain_pips_is_asked_about_before_it_is_used(home, reader, stored, agrees):
    blue = next(die for die in reader.read(picture("roll-3-5")).dice if die.colour == "blue")
    taught.learn(home.taught, [taught.taught_face(picture("roll-3-5"), Lesson(blue, stored))])
    old = json.loads(home.taught.read_text()) | {"version": 1}
    del old["faces"][0]["confirmed"]
    home.taught.write_text(json.dumps(old))
    told = stored if agrees else 3
    with running(home, mode="dice") as rig:
        assert "Tell me what it shows" in rig.press("roll-3-5")["message"]
        create_app(rig.device, None).test_client().post("/api/tell", json={"values": [told]})
        assert (rig.press()["total"], rig.reports[-1]["repeat"]) == (told + 5, True)
    assert [(face.value, face.confirmed) for face in taught.load_taught(home.taught)] == [(told, True)]


@pytest.mark.slow
def test_a_sitting_with_a_slip_asks_which_is_right_and_then_teaches_all_six_faces(home, numerals):
    def shown(face):
        rig.camera.scene = numerals.throw([face, face])[0]
        return pushed(commands.Tap())

    def pushed(*pushes):
        for push in pushes:
            rig.device.loop.post(push)
        rig.device.loop.wait_until_shown()
        return rig.screen

    with running(home) as rig:
        create_app(rig.device, None).test_client().post("/api/teach", json={"on": True})
        assert [shown(face).headline for face in (4, 2, 3)] == ["Show me 2", "Show me 3", "Show me 4"]
        clash = shown(4)
        assert (clash.lines[0], [face.value for face in clash.pictures]) == ("It is the 4", [4, 1])
        assert pushed(commands.Hold()).headline == "Show me 1"
        check = [shown(face) for face in (1, 5, 6)][-1]
        assert ([face.value for face in check.pictures], home.taught.exists()) == (list(FACES), False)
        assert pushed(commands.Hold()).lines[0] == "Learnt 12 faces."
        assert not rig.stored
        numerals.change_the_light()
        for roll in ((1, 4), (6, 2), (5, 3)):
            assert rig.press(numerals.throw(roll)[0])["days"] == DAYS[roll]


@pytest.mark.slow
def test_teaching_from_a_folder_names_a_label_that_contradicts_the_others(bluesday, tmp_path, numerals):
    lines = []
    for number, (shown, said) in enumerate([(2, 4), (2, 2), (2, 2)]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), numerals.throw([shown, 6])[0])
        lines.append({"file": f"{number}.png", "dice": f"blue {said}, white 6"})
    lines += [{"file": "1.png", "dice": "1 3"}, {"file": str(fixture("roll-3-5")), "dice": "blue 3, white 4"}]
    shutil.copy(tmp_path / "1.png", tmp_path / "3.png")
    lines[3]["file"] = "3.png"
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    ran = bluesday("teach", tmp_path, "--json")
    said = {got["source"].rpartition("/")[2]: got.get("message", "") for got in ran.json}
    assert (ran.status, said["1.png"], said["2.png"]) == (1, "", "")
    assert (
        "given as 4" in said["0.png"] and "which die" in said["3.png"] and "5, not 4" in said["roll-3-5.jpg"]
    )
    assert {got["value"] for got in bluesday("teach", "--list", "--json").json} == {2, 6}
    assert bluesday("teach", "--forget").status == 0
    assert bluesday("days", "--json", tmp_path / "1.png").json[0]["reason"] == "unfamiliar"


def typing(monkeypatch, *lines):
    monkeypatch.setattr(
        "sys.stdin.readline", iter([*(f"{it}\n" for it in lines), ""]).__next__, raising=False
    )


@pytest.mark.parametrize(("answer", "status", "learnt"), [([""], 0, [1, 1]), (["q"], 2, []), ([], 2, [])])
def test_the_terminal_leads_a_sitting_and_keeps_only_what_was_checked(
    bluesday, monkeypatch, answer, status, learnt
):
    typing(monkeypatch, "s", "b", "what?", "", "", "q", *answer)
    ran = bluesday("teach", "--json", "--camera", fixture("roll-1-1"))
    said = [(got["status"], got.get("value")) for got in ran.json]
    assert (ran.status, said) == (status, [("ok", 1), ("refused", 2), *[("error", None)] * bool(status)])
    assert "Check the faces" in ran.err and "blue 1" in ran.err
    assert [got["value"] for got in bluesday("teach", "--list", "--json").json] == learnt


@pytest.mark.slow
def test_a_wrong_lesson_from_before_is_asked_about_and_replaced(
    bluesday, monkeypatch, home, reader, numerals
):
    frame = numerals.throw([4, 4])[0]
    taught.learn(home.taught, [taught.taught_face(frame, Lesson(it, 1)) for it in reader.read(frame).doubts])
    cv2.imwrite(str(photo := home.data / "fours.png"), numerals.throw([4, 4])[0])
    typing(monkeypatch, "s", "s", "s", "", "4", "q", "")
    assert "Which is right?" in bluesday("teach", "--camera", photo).err
    assert [face.value for face in taught.load_taught(home.taught)] == [4, 4]


def test_two_things_that_were_mixed_up_are_changed_together():
    machine, blue = Machine(), in_doubt().doubts[0]
    machine.press(replace(in_doubt(), doubts=(blue, replace(blue, x=400))))
    machine.send(commands.Tell((0, 3), by_question=False))
    with pytest.raises(InputError, match="makes 3 dice"):
        machine.send(commands.CorrectDie(2, 4))
    machine.send(commands.CorrectDie(0, 0, also=((2, 4),)))
    assert (machine.stored[-1]["days"], machine.stored[-1]["dice"][0]["x"]) == (DAYS[4, 5], 100)
    machine.send(commands.Undo())
    assert (machine.stored[-1]["days"], [it.x for it in machine.state.table.no_dice]) == (DAYS[3, 5], [100])


def test_a_hand_that_is_in_a_box_is_scored_again_when_it_is_corrected():
    machine = table("Ann", "Bo")
    machine.press(hand("12345"))
    machine.send(commands.MakeMove({"box": "chance", "seen": machine.state.game.revision}))
    machine.send(commands.CorrectDie(0, 6))
    assert (machine.screen.headline, machine.stored[-1]["points"]) == ("Bo to throw", 20)


def test_a_label_whose_refuse_is_unclear_is_named(bluesday, tmp_path):
    (tmp_path / "labels.jsonl").write_text('{"file": "a.jpg", "dice": [1], "refuse": "n"}')
    assert "line 1: refuse must be true or false" in bluesday("teach", tmp_path).err


@pytest.mark.parametrize(
    "spoil", [("{", ""), ('"value": 3', '"value": 9'), ('"pixels": "', '"pixels": "AAAA')]
)
def test_the_device_reads_on_with_a_damaged_store_which_only_a_lesson_sets_aside(home, caplog, spoil):
    sample = FIXTURES / "formats/taught-v1.json"
    assert sorted(face.value for face in taught.load_taught(sample)) == [3, 5]
    home.taught.write_text(damaged := sample.read_text().replace(*spoil))
    with running(home) as rig:
        assert rig.press("roll-3-5")["days"] == DAYS[3, 5]
        assert create_app(rig.device, None).test_client().get("/api/taught").json["pictures"] == []
    assert (home.taught.read_text(), "cannot be used" in caplog.text) == (damaged, True)
    taught.learn(home.taught, taught.load_taught(sample))
    assert (home.data / "taught.unreadable-1.json").read_text() == damaged
    assert len(taught.load_taught(home.taught)) == 2


def test_a_full_store_and_a_newer_one_take_nothing(home, monkeypatch):
    first, second = taught.load_taught(FIXTURES / "formats/taught-v1.json")
    monkeypatch.setattr(taught, "MAX_PICTURES", 1)
    assert taught.learn(home.taught, [first, second]) == [None, taught.FULL]
    home.taught.write_text(newer := '{"version": 3}')
    with pytest.raises(InputError, match="newer"):
        taught.learn(home.taught, [first])
    assert home.taught.read_text() == newer


def test_of_two_dice_alike_the_left_one_plays_blue(bluesday, reader):
    left, right = reader.read(picture("two-white")).dice
    ran = bluesday("days", "--dice", "white,white", fixture("two-white"))
    assert f"White {left.value}, white {right.value}" in ran.out and "The left die plays blue" in ran.out
    assert (
        bluesday("days", "--json", "--dice", "white,white", fixture("roll-3-5")).json[0]["reason"]
        == "colours"
    )


@pytest.mark.parametrize(
    ("scene", "colours"), [("red-yellow", ["red", "yellow"]), ("two-white", ["white"] * 2)]
)
def test_refused_colours_can_be_used_until_the_setting_is_changed(home, bluesday, scene, colours):
    with running(home) as rig:
        message = rig.press(scene)["message"]
        assert all(colour in message for colour in colours)
        for event in (commands.Hold(), commands.LongHold(), commands.Hold()):
            rig.device.loop.post(event)
        answer = eventually(lambda: rig.reports[1:])[0]
        assert [die["colour"] for die in answer["dice"]] == colours
    assert list(load_settings(home).dice) == colours
    with running(home, dice=load_settings(home).dice) as rig:
        assert rig.press(scene).get("repeat")
    assert bluesday("days", "--json", fixture(scene)).json[0]["days"] == answer["days"]
    assert bluesday("fairness", "--json").json[0]["rolls"] == 1
    home.settings.write_text('dice = ["white", "blue"]')
    assert bluesday("days", "--json", fixture("roll-3-5")).json[0]["days"] == DAYS[5, 3]


def test_a_version_3_calibration_opens_and_its_pair_takes_nothing_from_other_dice(home, bluesday):
    shutil.copy(FIXTURES / "formats/calibration-v3.json", home.calibration)
    assert bluesday("days", "--json", fixture("red-yellow")).json[0]["days"] == DAYS[3, 5]
    assert (
        bluesday("days", "--json", "--dice", "blue,white", fixture("roll-3-5")).json[0]["days"] == DAYS[3, 5]
    )


def test_the_next_players_refused_throw_cannot_be_corrected_into_a_lesson():
    machine = table("Ann", "Bo")
    for values in ("12446", "44666", "26666", "11335"):
        machine.press(hand(values))
    with pytest.raises(InputError, match="cannot be corrected"):
        machine.send(commands.CorrectDie(0, 4))


def test_under_auto_a_corrected_throw_that_is_misread_again_counts_once():
    machine = Machine(auto=True, games=[DiceGame()])
    for event in (
        AtRest(EMPTY),
        AtRest(hand("35")),
        commands.CorrectDie(0, 2),
        AtRest(hand("35"), lasting=True),
    ):
        machine.send(events.Observed(event) if isinstance(event, AtRest) else event)
    assert [got["total"] for got in machine.stored] == [8, 7]


def test_under_auto_a_throw_closes_the_menu_and_is_answered():
    machine = Machine(auto=True)
    for event in (
        events.Observed(AtRest(EMPTY)),
        commands.LongHold(after_hold=False),
        events.Observed(AtRest(pair(3, 5))),
    ):
        machine.send(event)
    assert (machine.state.question, machine.stored[0]["days"]) == (None, DAYS[3, 5])


def test_a_told_die_is_taken_as_one_of_the_learnt_pair_and_a_correction_keeps_its_own_colour():
    green, machine = die(1, "green", 100), Machine()
    machine.send(events.Measured(Calibration(pair=learn(green, die(5, x=200), BLUE_AND_WHITE)[0]), ""))
    machine.press(replace(in_doubt(), doubts=(replace(in_doubt().doubts[0], **looks_of(green)),)))
    machine.send(commands.Tell((3,), by_question=False))
    assert machine.stored[-1]["days"] == DAYS[3, 5]
    machine.send(commands.CorrectDie(0, 4))
    assert machine.send(commands.Remember(confirmed=True))[-1].lessons[0].die.colour == "green"
