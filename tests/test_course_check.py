"""`turnkit check` names every mistake in a course file, with its lesson, part, key and cause."""

from pathlib import Path

import pytest
import tomli_w

import kit
from kit.cli import main
from kit.lessons.course_check import is_course_data, iter_course_mistakes
from kit.lessons.lesson import load_syllabus
from kit.play.encounters import to_toml
from tests.support import list_allowed_options

# Elaine has 10 Health and no Barrier. Her Brace gives 5 Barrier, and her Bleeding deals 3.
POSITION = {"title": "Brace", "encounter": "turn-effects/elaine", "goal": "Keep her Health."}
LESSON = POSITION | {"win": "Elaine: Health = 10", "moves": 1}
PREDICTION = {"goal": "Her Barrier?", "predict": "Elaine: Barrier", "after": "bleeding"}
LOCATION = "lesson 1 “Brace”, part 1: "


def list_mistakes(*lessons, **course):
    return list(iter_course_mistakes({"lessons": list(lessons)} | course, Path()))


@pytest.mark.parametrize(
    "lesson",
    [
        LESSON,
        LESSON | {"solution": "Brace", "wrong": "bleeding…"},
        POSITION | PREDICTION | {"solution": 5},
        POSITION | {"encounter": "clash/first-fight", "seed": 11, "win": "party wins"},
    ],
)
def test_valid_lesson_has_no_mistake(lesson):
    assert list_mistakes(lesson) == []


@pytest.mark.parametrize(
    ("changes", "key", "cause"),
    [
        ({"hint": "Brace."}, "hint", "Did you mean “hints”?"),
        ({"seed": "one"}, "seed", "valid integer"),
        ({"ask": "alwas"}, "ask", "Did you mean “always”?"),
        ({"encounter": "turn-effects/elain"}, "encounter", "Did you mean “turn-effects/elaine”?"),
        ({"encounter": "absent.toml"}, "encounter", "No such file"),
        ({"changes": {"foes": [{"name": "Rat", "helth": 1}]}}, "changes", "Did you mean “health”?"),
        ({"changes": {"variant": 1}}, "changes", "There is no key “variant”."),
        ({"setup": "brase"}, "setup", "“brase” is not an option"),
        ({"setup": [{"do": "end", "winner": "foes"}]}, "setup", "The fight is over"),
        ({"win": "Elain: Health = 10"}, "win", "Did you mean “Elaine”?"),
        ({"win": "Elaine: Helth = 10"}, "win", "Did you mean “Health”?"),
        ({"win": "Elaine: +Bleding = 0"}, "win", "Did you mean “Bleeding”?"),
        ({"win": "Elaine has fun"}, "win", "Cannot read"),
        ({"win": []}, "win", "either “win” or “predict”"),
        ({"until": "not Raider is donw"}, "until", "Did you mean “down”?"),
        ({"until": "rule bleding >= 2"}, "until", "Did you mean “bleeding”?"),
        ({"show": "Helth"}, "show", "Did you mean “Health”?"),
        ({"watch": "Rader"}, "watch", "Did you mean “Raider”?"),
        ({"rules": "barier"}, "rules", "Did you mean “barrier”?"),
        ({"offer": "strike:Rader"}, "offer", "Did you mean “Raider”?"),
        ({"foes": "end-trun"}, "foes", "Did you mean “end-turn”?"),
        ({"wrong": "bleding..."}, "wrong", "Did you mean “bleeding”?"),
        ({"solution": "bleeding"}, "solution", "It does not pass. Elaine’s Health: 7."),
        ({"solution": "shield"}, "solution", "Move 1, “shield”, is refused."),
        ({"solution": ["brace", "shield"]}, "solution", "settled before move 2"),
        ({"wrong": "brace"}, "wrong", "It passes"),
        ({"wrong": "bleeding", "moves": 2}, "wrong", "neither passes nor fails"),
        ({"offer": "bleeding", "solution": "brace"}, "offer", "“brace” is hidden"),
        ({"offer": "bleeding"}, "win", "No sequence of the offered options"),
        ({"win": "Elaine: Health >= 7"}, "win", "already met"),
        ({"win": "Elaine: Health = 11", "moves": 99}, "win", "A bounded search found no"),
        ({"id": "card"}, "id", "names the reference card"),
    ],
)
def test_mistake_is_reported_once_with_its_key_and_cause(changes, key, cause):
    (mistake,) = list_mistakes(LESSON | changes)
    assert mistake.startswith(f"{LOCATION}{key}: ")
    assert cause in mistake


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"solution": "2"}, "solution: The engine’s answer is “5”, not “2”."),
        ({"wrong": "5"}, "wrong: “5” is the engine’s answer."),
        ({"predict": "rule bleding"}, "predict: There is no rule “bleding”."),
        ({"after": "shield"}, "after: "),
    ],
)
def test_prediction_mistake_is_reported(changes, expected):
    (mistake,) = list_mistakes(POSITION | PREDICTION | changes)
    assert mistake.startswith(LOCATION + expected)


def test_all_mistakes_are_reported_in_one_run():
    later_part = PREDICTION | {"solution": "2"}
    mistakes = list_mistakes(
        LESSON | {"hint": "", "explantion": "", "show": "Helth", "wrong": "brace"}
        | {"then": [later_part]},
        {"title": "Brace", "encounter": "turn-effects/elaine", "win": ["fun", "Elain is down"]},
        titel="Mine",
        words={"Bane": {"rule": "bleding"}, "Turn": {"txt": "A go."}, "Ward": {}, "Foe": "Enemy"},
        card={"Harm": ["barier", "armour"]},
    )  # fmt: skip
    second_location = "lesson 2 “Brace”, part 1: "
    expected_prefixes = [
        "titel:",
        *(f"{LOCATION}{key}:" for key in ("hint", "explantion", "show", "wrong")),
        "lesson 1 “Brace”, part 2: solution:",
        *(f"{second_location}{key}:" for key in ("title", "win", "goal", "win")),
        *("words: Bane: rule:", "words: Turn: txt:", "words: Ward:", "words: Foe:"),
        *["card: Harm:"] * 2,
    ]
    for mistake, prefix in zip(mistakes, expected_prefixes, strict=True):
        assert mistake.startswith(prefix)


def test_every_misspelt_key_of_an_inline_encounter_is_reported():
    scene = {
        "system": "turn-effects",
        "party": [{"name": "Elaine", "helth": 9, "armour": 1}],
        "foe": [{"name": "Rat"}],
    }
    mistakes = list_mistakes(LESSON | {"encounter": scene, "watch": "Ratt"})
    assert [mistake.removeprefix(LOCATION) for mistake in mistakes] == [
        "encounter: There is no key “foe”. Did you mean “foes”?",
        "encounter: party > #1: There is no key “helth”. Did you mean “health”?",
        "encounter: party > #1: There is no key “armour”. Did you mean “armor”?",
        "watch: There is no character “Ratt”. Did you mean “Rat”?",
    ]


def test_single_brackets_are_reported_and_the_lesson_is_still_checked():
    mistakes = list(iter_course_mistakes({"lessons": LESSON | {"show": "Helth"}}, Path()))
    assert "[[lessons]]" in mistakes[0]
    assert mistakes[1].startswith(f"{LOCATION}show:")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("Lessons", True), ("system lesson", True), ("title words", True), ("system card", False)],
)
def test_course_is_distinguished_from_an_encounter(keys, expected):
    assert is_course_data(dict.fromkeys(keys.split())) == expected


@pytest.fixture
def course_path(tmp_path, monkeypatch):
    """Return `unit/course.toml`, which names `fight.toml` beside it, relative to `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    Path("unit").mkdir()
    Path("unit/fight.toml").write_text(to_toml(kit.encounter("turn-effects/elaine")), "utf-8")
    lesson = LESSON | {"encounter": "fight.toml", "then": [PREDICTION]}
    Path("unit/course.toml").write_text(tomli_w.dumps({"lessons": [lesson]}), "utf-8")
    return Path("unit/course.toml")


@pytest.mark.parametrize("encounter_directory", ["unit", "."])
def test_encounter_path_is_relative_to_the_course_or_working_directory(
    course_path, encounter_directory
):
    Path("unit/fight.toml").rename(Path(encounter_directory, "fight.toml"))
    main(["check", str(course_path)])
    assert kit.Course(course_path).game.characters == ["Elaine", "Raider"]
    for part in load_syllabus(course_path).lessons[0].parts:
        assert Path(part.encounter).samefile(Path(encounter_directory, "fight.toml"))


def test_directory_check_reports_courses_and_encounters(course_path, capsys):
    Path("unit/bad.toml").write_text(tomli_w.dumps({"lessons": [LESSON | {"x": 1}]}), "utf-8")
    with pytest.raises(SystemExit, match="1"):
        main(["check", "unit"])
    output, error_output = capsys.readouterr()
    assert f"{course_path}: a valid course." in output
    assert "fight.toml: a valid turn-effects encounter." in output
    assert error_output.startswith(f"{Path('unit/bad.toml')}: {LOCATION}x: There is no key")


def test_later_part_inherits_keys_in_any_case():
    lesson = {key.title(): value for key, value in LESSON.items()} | {"Then": [PREDICTION]}
    assert list_mistakes(lesson) == []
    assert load_syllabus({"lessons": [lesson]}).lessons[0].then[0].encounter == LESSON["encounter"]


def test_comma_separated_moves_get_the_list_syntax_and_the_offered_options():
    (mistake,) = list_mistakes(LESSON | {"solution": "brace, shield"})
    cause, _, offered_ids = mistake.partition(" Move 1 offers: ")
    assert cause.endswith('Write a list: ["brace", "shield"].')
    assert set(offered_ids.rstrip(".").split(", ")) == {"brace", "bleeding"}


def test_unknown_move_lists_the_options_at_its_index():
    (mistake,) = list_mistakes(LESSON | {"moves": 3, "solution": ["bleeding", "xyzzy"]})
    game = kit.Game(POSITION["encounter"])
    game.choose("bleeding")
    expected_ids = [item for item in list_allowed_options(game) if item != "improvise"]
    assert mistake.endswith(f" Move 2 offers: {', '.join(expected_ids)}.")


def test_double_equals_sign_is_an_equality_comparison():
    lesson = LESSON | {"win": "Elaine: Health == 10", "solution": "brace", "wrong": "bleeding"}
    assert list_mistakes(lesson) == []
