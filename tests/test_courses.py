"""Every bundled course is valid, short, covers its book rules, and explains a word before use."""

import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

import kit
from kit.catalog.discovery import list_course_files, load_system_type
from kit.lessons import solutions
from kit.lessons.attempt import Attempt
from kit.lessons.course_check import iter_course_mistakes
from kit.lessons.lesson import Lesson, load_syllabus
from kit.lessons.view_filter import filter_position

SYLLABUSES = {system: load_syllabus(system) for system in list_course_files()}
MAX_TEXT_LENGTHS = {"intro": 200, "goal": 90, "hints": 120, "explanation": 240, "miss": 240}
MAX_TAP_COUNT = 68
MAX_CARD_LENGTH = 3700  # characters that fit one US Letter page, in two columns at 9.5pt
MAX_FIGHT_DECISIONS = 30

each_course = pytest.mark.parametrize("system", SYLLABUSES)


class SolvedPart(NamedTuple):
    part: Lesson
    attempt: Attempt
    moves: list  # each displayed Decision, with the id of the option chosen


def list_parts(system):
    return [part for lesson in SYLLABUSES[system].lessons for part in lesson.parts]


def get_tactical_option(game):
    """Return the id of the option that the tactical bot chooses, and leave `game` as it was."""
    step = game.tree.head
    game.finish_turn()
    option_id = game.tree.line[step.depth + 1].input.value
    game.goto(step)
    return option_id


def play_fight(part, choose_option):
    """Play `part` to its verdict with `choose_option(game, allowed_ids)`."""
    attempt, moves = Attempt(part), []
    while not attempt.verdict:
        decision = solutions.get_displayed_decision(attempt)
        moves.append((decision, choose_option(attempt.game, solutions.list_allowed_ids(decision))))
        attempt.game.choose(moves[-1][1])
    return SolvedPart(part, attempt, moves)


@cache
def solve_course(system):
    """Play each part's solution, and the closing fight with the tactical bot's moves."""
    *parts, fight = list_parts(system)
    solved_parts = []
    for part in parts:
        attempt, moves = Attempt(part), []
        if part.predict:
            solutions.find_correct_answer(attempt)
        else:
            decisions = solutions.play_sequence(attempt, part.solution)
            moves = list(zip(decisions, part.solution, strict=True))
        solved_parts.append(SolvedPart(part, attempt, moves))
    return [*solved_parts, play_fight(fight, lambda game, _: get_tactical_option(game))]


def count_option_taps(decision, option_id):
    """Return 2 if the action has several allowed targets and there are other actions, else 1."""
    action_id = option_id.partition(":")[0]
    allowed_actions = [item.partition(":")[0] for item in solutions.list_allowed_ids(decision)]
    has_other_actions = any(option.id.partition(":")[0] != action_id for option in decision.options)
    return 1 + (allowed_actions.count(action_id) > 1 and has_other_actions)


def count_course_taps(system):
    """Count the start link, and each part's prediction or options and its Continue."""
    return 1 + sum(
        bool(part.predict) + sum(count_option_taps(*move) for move in moves) + 1
        for part, _, moves in solve_course(system)
    )


def list_displayed_texts(solved_part):
    """Return the part's prose other than its intro, and the text of its buttons and meters."""
    part, attempt, moves = solved_part
    start = attempt.get_trace(attempt.first_event_index - 1).position
    panels = filter_position(start, attempt, frozenset({"party"})).panels
    options = [option for decision, _ in moves for option in decision.options]
    return [
        *(part.goal, *part.hints, part.explanation, part.miss),
        *(f"{option.label} {option.cost} {option.detail}" for option in options),
        *(gauge.name for panel in panels for gauge in panel.gauges),
    ]


def list_unexplained_terms(system):
    """Return (term, goal) for each part that displays a term before any intro has it."""
    patterns = {
        term: re.compile(rf"(?<!\w)({'|'.join(map(re.escape, (term, *entry.also)))})(?!\w)")
        for term, entry in SYLLABUSES[system].words.items()
    }
    unexplained = []
    for solved_part in solve_course(system):
        text = "\n".join(list_displayed_texts(solved_part))
        for term, pattern in list(patterns.items()):
            if re.search(pattern.pattern, solved_part.part.intro, re.IGNORECASE):
                del patterns[term]
            elif pattern.search(text):
                unexplained.append((term, solved_part.part.goal))
    return unexplained


def count_card_characters(system):
    rules = {rule.id: rule for rule in load_system_type(system).rules}
    rule_ids = [rule_id for section in SYLLABUSES[system].card.values() for rule_id in section]
    return sum(len(rules[rule_id].title + rules[rule_id].text) for rule_id in rule_ids)


@each_course
def test_course_check_finds_no_mistake(system):
    data = tomllib.loads(list_course_files()[system].read_text(encoding="utf-8"))
    assert list(iter_course_mistakes(data, Path())) == []


@each_course
def test_every_part_has_feedback_a_solution_and_an_end(system):
    *parts, fight = list_parts(system)
    for part in *parts, fight:
        assert part.explanation, part.goal
        assert part.solution, part.goal
        assert part.predict or (part.wrong and part.miss), part.goal
    for part in parts:
        assert part.predict or (part.hints and (part.until or part.moves)), part.goal
        assert not part.predict or len(Attempt(part).answer_options) > 1, part.goal


@each_course
def test_course_covers_every_book_rule(system):
    used_rule_ids = set()
    for part, attempt, moves in solve_course(system)[:-1]:
        events = attempt.get_trace(attempt.verdict.event_index).events
        used_rule_ids |= {*part.rules, *(event.rule.id for event in events)}
        for decision, _ in moves:
            refusals = [option.refusal for option in decision.options if option.refusal]
            used_rule_ids |= {item.rule.id for item in (decision, *refusals)}
    book_rule_ids = {rule.id for rule in load_system_type(system).rules if rule.origin == "book"}
    assert book_rule_ids - used_rule_ids == set()


@each_course
def test_course_has_the_required_structure(system):
    lessons, parts = SYLLABUSES[system].lessons, list_parts(system)
    assert 5 <= len(lessons) <= 7
    assert any(part.puzzle for part in parts)
    assert any(part.predict for part in parts)
    assert (lessons[-1].encounter, lessons[-1].win) == (f"{system}/first-fight", ("party wins",))
    course = kit.Course(system)
    course.go_to("card")
    assert "reference card" in "".join(course.view["lines"])


@each_course
def test_course_stays_within_its_tap_count(system):
    assert count_course_taps(system) <= MAX_TAP_COUNT


@each_course
def test_lesson_text_stays_within_its_length_limits(system):
    assert [
        text
        for part in list_parts(system)
        for key, limit in MAX_TEXT_LENGTHS.items()
        for text in (part.hints if key == "hints" else [getattr(part, key)])
        if len(text) > limit
    ] == []


@each_course
def test_reference_card_stays_within_its_length_limit(system):
    assert count_card_characters(system) <= MAX_CARD_LENGTH


@each_course
def test_glossary_term_is_in_an_intro_before_any_other_use(system):
    assert list_unexplained_terms(system) == []


@each_course
def test_tactical_moves_win_the_closing_fight_in_12_to_22_decisions(system):
    _, attempt, moves = solve_course(system)[-1]
    assert len(attempt.game.characters) <= 4
    assert attempt.verdict.passed
    assert 12 <= len(moves) <= 22
    assert not any(panel.out for panel in attempt.game.board.panels if panel.side == "party")


@each_course
def test_tactical_bot_wins_the_closing_fight_at_most_seeds(system):
    games = [kit.Game(f"{system}/first-fight", seed=seed, bots="tactical") for seed in range(40)]
    assert sum(game.winner == "party" for game in games) >= 24


@each_course
def test_random_play_ends_the_closing_fight_soon_and_often_loses(system):
    fights = [
        play_fight(list_parts(system)[-1], lambda _, ids, rng=rng: rng.choice(ids))
        for rng in map(Random, range(40))
    ]
    assert sum(len(fight.moves) <= MAX_FIGHT_DECISIONS for fight in fights) >= 38
    assert sum(fight.attempt.game.winner == "foes" for fight in fights) >= 20
    assert all(fight.attempt.game.winner != "stalemate" for fight in fights)
