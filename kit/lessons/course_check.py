"""Lists the mistakes in a course file, each with its lesson, part, key and cause."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from kit.engine import System, normalize_key
from kit.engine.model import index_rows_by_id
from kit.lessons.field_check import FieldError, correct_keys, validate_fields
from kit.lessons.lesson import (
    MAX_LESSONS,
    GlossaryEntry,
    Lesson,
    Syllabus,
    inherit_fields,
    validate_slug,
)
from kit.lessons.name_check import NameChecker
from kit.lessons.play_check import iter_play_errors
from kit.lessons.position_check import create_checked_game

TASK_KEYS = frozenset({"win", "predict", "after"})
# An error under one of these keys changes what any move does, so the part is not played.
PLAY_KEYS = TASK_KEYS | {
    "encounter",
    "changes",
    "seed",
    "fight",
    "setup",
    "foes",
    "ask",
    "until",
    "moves",
}


def is_course_data(data: Mapping[str, Any]) -> bool:
    """Return whether the parsed TOML `data` is meant as a course rather than an encounter."""
    keys = {normalize_key(key)[:100] for key in data}
    return bool(get_close_matches("lessons", keys, cutoff=0.75)) or bool(
        keys & {"words", "card", "notebook"} and not keys & {"system", "party", "foes"}
    )


def iter_course_mistakes(data: Mapping[str, Any], directory: Path) -> Iterator[str]:
    """Yield a line for each mistake in `data`. Relative encounter paths start at `directory`."""
    table, errors = correct_keys(data, Syllabus)
    lessons, words = table.pop("lessons", []), table.pop("words", {})
    values, value_errors = validate_fields(table, Syllabus)
    errors += value_errors
    if not is_table_list(lessons) or not 1 <= len(lessons) <= MAX_LESSONS:
        cause = f"Write 1 to {MAX_LESSONS} lessons, each under [[lessons]] in double brackets."
        errors.append(FieldError("lessons", cause))
        lessons = [lessons] if isinstance(lessons, dict) else []
    yield from map(": ".join, errors)

    checker = CourseChecker(directory)
    for number, lesson in enumerate(lessons, 1):
        yield from checker.iter_lesson_mistakes(lesson, number)
    yield from checker.iter_glossary_mistakes(words)
    for heading, rule_ids in values.get("card", {}).items():
        for rule_id in rule_ids:
            yield from checker.iter_rule_mistakes(rule_id, f"card: {heading}")


def is_table_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


class CourseChecker:
    """Checks lessons in order, and collects their slugs and systems for the later checks."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.slugs: set[str] = set()
        self.systems: dict[str, System[Any, Any]] = {}

    def iter_lesson_mistakes(self, table: dict[str, Any], number: int) -> Iterator[str]:
        first_part, errors = correct_keys(table, Lesson)
        later_parts = first_part.pop("then", [])
        if not is_table_list(later_parts):
            cause = "Write each later part under [[lessons.then]] in double brackets."
            errors.append(FieldError("then", cause))
            later_parts = [later_parts] if isinstance(later_parts, dict) else []
        names = Lesson.model_construct(**validate_fields(first_part, Lesson)[0])
        try:
            validate_slug(names.slug, self.slugs)
        except ValueError as error:
            errors.append(FieldError("id" if names.id else "title", str(error)))
        self.slugs.add(names.slug)

        location = f"lesson {number} “{names.title}”"
        errors += self.list_part_errors(first_part)
        for error_item in dict.fromkeys(errors):
            yield f"{location}, part 1: {': '.join(error_item)}"
        for part_number, part_table in enumerate(later_parts, 2):
            part, part_errors = correct_keys(part_table, Lesson)
            if part.pop("then", None):
                part_errors.append(FieldError("then", "Only a first part can have later parts."))
            part_errors += [
                item
                for item in self.list_part_errors(inherit_fields(first_part, part))
                if item.key in part or item not in errors  # an inherited mistake is listed once
            ]
            for error_item in dict.fromkeys(part_errors):
                yield f"{location}, part {part_number}: {': '.join(error_item)}"

    def list_part_errors(self, table: dict[str, Any]) -> list[FieldError]:
        """Check the values, the position, the names and the play of one part, in that order."""
        values, errors = validate_fields(table, Lesson)
        errors += [
            FieldError(key, "This key is required.")
            for key, field in Lesson.model_fields.items()
            if field.is_required() and key not in table
        ]
        part = Lesson.model_construct(**values)
        if not any(error.key in TASK_KEYS for error in errors):
            try:
                part.validate_task()
            except ValueError as error:
                errors.append(FieldError("predict" if part.predict else "win", str(error)))
        if "encounter" not in values:
            return errors
        part = part.resolve_encounter_paths(self.directory)
        game, position_errors = create_checked_game(part)
        errors += position_errors
        if game is None:
            return errors
        self.systems[game.encounter.system] = game.system
        errors += NameChecker(game).iter_errors(part)
        invalid_keys = {error.key for error in errors}
        if not invalid_keys & PLAY_KEYS:
            cleared = invalid_keys & {"offer", "show", "watch", "rules", "solution", "wrong"}
            errors += iter_play_errors(part.model_copy(update=dict.fromkeys(cleared, ())))
        return errors

    def iter_glossary_mistakes(self, words: object) -> Iterator[str]:
        words = index_rows_by_id(words) if isinstance(words, list) else words
        if not isinstance(words, dict):
            yield "words: Write the words under [words]."
            return
        for term, entry in words.items():
            if not isinstance(entry, dict):
                yield f'words: {term}: Write it as {{ text = "…" }} or {{ rule = "…" }}.'
                continue
            table, errors = correct_keys(entry, GlossaryEntry)
            values, value_errors = validate_fields(table, GlossaryEntry)
            for key, cause in errors + value_errors:
                yield f"words: {term}: {key}: {cause}"
            if rule_id := values.get("rule"):
                yield from self.iter_rule_mistakes(rule_id, f"words: {term}: rule")
            elif not (values.get("text") or errors or value_errors):
                yield f"words: {term}: It needs “text” or “rule”."

    def iter_rule_mistakes(self, rule_id: str, location: str) -> Iterator[str]:
        """Yield a mistake if a lesson's system has no rule with `rule_id`."""
        for system in self.systems.values():
            try:
                system.get_rule(rule_id)
            except ValueError as error:
                yield f"{location}: {error}"
                return
