"""Course validation, so that a designer sees errors before a learner does."""

from kit.engine import require_match
from kit.lessons.attempt import Attempt
from kit.lessons.lesson import Lesson, Syllabus
from kit.play.encounters import wrap_file_errors
from kit.play.game import Game


def validate_course(course: Syllabus, source_name: str) -> None:
    """Set up every part of every lesson. Raise `BadFile` with the first error and its lesson."""
    cited_rule_ids = [word.rule for word in course.words.values() if word.rule]
    cited_rule_ids += [rule for rules in course.card.values() for rule in rules]
    for lesson in course.lessons:
        for part_number, part in enumerate(lesson.parts, 1):
            with wrap_file_errors(
                f"{source_name}: “{lesson.title}”" + f", part {part_number}" * bool(lesson.then)
            ):
                game = Attempt(part).game
                validate_option_ids(part, game)
    with wrap_file_errors(source_name):
        for rule in cited_rule_ids:
            game.system.get_rule(rule)


def validate_option_ids(lesson: Lesson, game: Game) -> None:
    foes = () if lesson.learner_plays_foes else lesson.foes
    for key, options in ("offer", lesson.offer), ("foes", foes):
        with wrap_file_errors(key):
            for option in options:
                validate_action_id(option, game)


def validate_action_id(option_id: str, game: Game) -> None:
    """Raise ValueError if the part of `option_id` before any colon is no action of `game`."""
    action_ids = sorted(game.system.get_action_ids(game.encounter))
    require_match(option_id.partition(":")[0], action_ids, "option")
