"""Loading, validating and evaluating user-defined lessons."""

import pytest

import kit
from kit.catalog.discovery import list_course_files
from kit.lessons.attempt import Attempt, play_options
from kit.lessons.lesson import load_syllabus
from kit.lessons.validation import validate_course
from tests.support import SYSTEMS, get_html, iter_random_play, send_click

ELAINE_LESSON_FIELDS = {"encounter": "turn-effects/elaine", "goal": "Keep her Health."}


def play_lesson(*option_ids, **lesson_fields):
    attempt = Attempt(kit.Lesson(**lesson_fields))
    play_options(attempt.game, option_ids)
    return attempt.verdict


def test_failed_verdict_reports_actual_and_goal_values():
    verdict = play_lesson("bleeding", **ELAINE_LESSON_FIELDS, win="Elaine: Health = 10", moves=1)
    assert not verdict.passed
    assert verdict.findings == ("Elaine’s Health: 7. The goal was 10.",)


def test_any_move_sequence_that_meets_the_goal_passes():
    fields = {"encounter": "conflict-time/roxy", "goal": "Heal.", "win": "Roxy: Healing Meter = 1"}
    assert play_lesson("slow", "heal", **fields).passed
    assert play_lesson("fast", "end-turn", **fields) is None
    assert play_lesson("fast", "end-turn", "slow", "asset", "heal", **fields).passed


def test_has_acted_condition_holds_for_last_actor_of_round():
    fields = {"encounter": "alternating/duel", "goal": "Win.", "win": "party wins"}
    assert not play_lesson("attack:Birch", **fields, until="Birch has acted").passed


@pytest.mark.parametrize(("rulings", "barrier"), [({}, "2"), ({"barrier_ceiling": "none"}, "7")])
def test_prediction_answer_is_computed_by_the_engine(rulings, barrier):
    lesson = kit.Lesson(
        encounter="turn-effects/full-barrier",
        changes={"rulings": rulings},
        goal="Her Barrier?",
        predict="Elaine: Barrier",
        after="brace",
    )
    attempt = Attempt(lesson)
    attempt.submit_guess(barrier)
    assert attempt.verdict.passed


@pytest.mark.parametrize("system", SYSTEMS)
def test_cut_lesson_starts_at_the_given_step(system):
    game = kit.Game(f"{system}/skirmish", seed=3, bots={"foes": "random"})
    for _ in iter_random_play(game, 3, most=6):
        pass
    game.add({"name": "Latecomer"})
    board, pending, step_index = game.board, game.pending, len(game.steps)
    game.finish_turn()
    lesson = kit.Lesson.cut(game, game.steps[step_index], goal="Win.", win="party wins")
    lesson_game = Attempt(lesson).game
    assert (lesson_game.board, lesson_game.pending) == (board, pending)


@pytest.mark.parametrize(
    ("task", "expected_message"),
    [
        ({"win": "Elaine has fun"}, "Cannot read"),
        ({"win": "Elaine: Helth = 10"}, "Did you mean “Health”"),
        ({"win": "rule bleding"}, "Did you mean “bleeding”"),
        ({"win": "party wins", "watch": "Elain"}, "Did you mean “Elaine”"),
        ({"win": "party wins", "show": "Helth"}, "Did you mean “Health”"),
        ({"win": "party wins", "setup": "brase"}, "“brase” is not an option"),
        ({"win": "party wins", "id": "card"}, "names the reference card"),
        ({"predict": "Elaine: Barrier"}, "needs “after”"),
        ({"predict": "Elain is down", "after": "brace"}, "Did you mean “Elaine”"),
        ({"predict": "who acts next", "after": "brase"}, "“brase” is not an option"),
        ({}, "either “win” or “predict”"),
    ],
)
def test_invalid_lesson_raises_before_the_first_move(task, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        Attempt(load_syllabus({"lessons": [ELAINE_LESSON_FIELDS | task]}).lessons[0])


def test_course_constructor_validates_later_lessons():
    first = kit.Lesson(**ELAINE_LESSON_FIELDS, title="One", win="party wins")
    with pytest.raises(ValueError, match="Did you mean “Elaine”"):
        kit.Course(first, kit.Lesson(**ELAINE_LESSON_FIELDS, win="Elain is down"))


@pytest.mark.parametrize(
    ("task", "expected_message"),
    [
        ({"offer": ["brace", "strik"]}, "“A lesson”: offer: .*Did you mean “strike”"),
        ({"foes": "end-trun"}, "foes: .*Did you mean “end-turn”"),
        ({"then": [{"goal": "More.", "win": "party wins", "foes": "x"}]}, "part 2: foes"),
    ],
)
def test_course_constructor_rejects_unknown_option_id(task, expected_message):
    with pytest.raises(kit.BadFile, match=expected_message):
        kit.Course(kit.Lesson(**ELAINE_LESSON_FIELDS, win="party wins", **task))


@pytest.mark.parametrize("system", SYSTEMS)
def test_validation_accepts_every_real_option_id(system):
    game = kit.Game(f"{system}/skirmish", seed=2, ask="always")
    action_ids = game.system.get_action_ids(game.encounter)
    for _ in iter_random_play(game, 2, most=80):
        if game.pending and game.pending.kind == "choice":
            assert {option.id.partition(":")[0] for option in game.pending.options} <= action_ids
    if system in list_course_files():
        validate_course(load_syllabus(system), system)


def test_validation_rejects_unknown_rule_on_reference_card():
    course = load_syllabus(
        {"lessons": [ELAINE_LESSON_FIELDS | {"win": "party wins"}], "card": {"Banes": "bleding"}}
    )
    with pytest.raises(kit.BadFile, match=r"mine\.toml: .*Did you mean “bleeding”"):
        validate_course(course, "mine.toml")


def test_course_rejects_mixed_or_list_arguments():
    lesson = kit.Lesson(**ELAINE_LESSON_FIELDS, win="party wins")
    for arguments in ("clash", lesson), ([lesson],):
        with pytest.raises(TypeError, match="one by one"):
            kit.Course(*arguments)


def test_lesson_option_ids_ignore_case_and_whitespace():
    course = kit.Course(
        kit.Lesson(**ELAINE_LESSON_FIELDS, win="party wins", offer=" Brace", foes="Learner")
    )
    assert [
        option.id for option in course.controller.board.client.build_view().decision.options
    ] == ["brace"]
    assert not course.game.bots


def test_validation_error_includes_location_and_suggestion():
    with pytest.raises(kit.BadFile) as exc_info:
        kit.Lesson(**ELAINE_LESSON_FIELDS, wins="party wins")
    assert str(exc_info.value) == "The lesson: There is no key “wins”. Did you mean “win”?"
    with pytest.raises(kit.BadFile, match=r"^The course: lessons > #1 > win > #1: Cannot read"):
        load_syllabus({"lessons": [ELAINE_LESSON_FIELDS | {"win": "Elaine has fun"}]})


def test_cut_lesson_inherits_the_ask_setting():
    game = kit.Game("clash/skirmish", seed=3, ask="always")
    for _ in iter_random_play(game, 3, most=30):
        pass
    lesson = kit.Lesson.cut(game, game.steps[-1].id, goal="Win.", win="party wins", foes="learner")
    event_count = game.steps[-1].first_event
    assert Attempt(lesson).game.log[:event_count] == game.log[:event_count]


def test_html_omits_prompt_during_prediction_and_after_verdict():
    prediction_course = kit.Course(
        kit.Lesson(**ELAINE_LESSON_FIELDS, predict="Elaine: Barrier", after="brace")
    )
    assert prediction_course.game.pending.prompt not in get_html(prediction_course)
    goal_course = kit.Course(kit.Lesson(**ELAINE_LESSON_FIELDS, win="Elaine: Health = 10", moves=1))
    assert goal_course.game.pending.prompt in get_html(goal_course)
    send_click(goal_course, "choose", "brace")
    assert goal_course.game.pending.prompt not in get_html(goal_course)


def test_course_ignores_undo_of_setup_and_moves_after_verdict():
    lesson = kit.Lesson(
        encounter="conflict-time/roxy",
        setup=["slow", "slow"],
        goal="<b>Heal</b>.",
        win="rule heal",
        moves=1,
    )
    course = kit.Course(lesson)
    send_click(course, "undo")
    send_click(course, "choose", "guard")
    send_click(course, "choose", "end-turn")
    assert course.game.round == 3
    assert "Not this time" in get_html(course)
    assert "<b>Heal</b>." not in get_html(course)
    send_click(course, "restart")
    send_click(course, "choose", "heal")
    assert course.controller.attempt.verdict.passed
