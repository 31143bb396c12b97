"""Sets up the position of a part of a lesson, and attributes each error to the key at fault."""

from typing import Any

from kit.catalog.discovery import inherit_keys, load_system_type
from kit.engine import Model
from kit.engine.model import find_match
from kit.lessons.attempt import create_lesson_game
from kit.lessons.field_check import FieldError, correct_nested_keys, list_causes
from kit.lessons.lesson import Lesson
from kit.play.encounters import encounter
from kit.play.game import Game


def create_checked_game(part: Lesson) -> tuple[Game | None, list[FieldError]]:
    """Return the game of `part`, without an invalid `ask` or `setup`, and the errors found."""
    part, errors = correct_encounter_keys(part)
    if causes := list_encounter_causes(part.encounter, part.changes):
        key = "encounter" if list_encounter_causes(part.encounter, {}) else "changes"
        return None, errors + [FieldError(key, cause) for cause in causes]
    valid_part = part.model_copy(update={"ask": "needed", "setup": (), "foes": ("learner",)})
    game = create_lesson_game(valid_part)
    for key in "ask", "setup":
        candidate = valid_part.model_copy(update={key: getattr(part, key)})
        try:
            game, valid_part = create_lesson_game(candidate), candidate
        except ValueError as error:
            errors += [FieldError(key, cause) for cause in list_causes(error)]
    return game, errors


def list_encounter_causes(source: Any, changes: dict[str, Any]) -> list[str]:
    try:
        encounter(source, **changes)
    except ValueError as error:
        return [cause.removeprefix("The encounter: ") for cause in list_causes(error)]
    return []


def correct_encounter_keys(part: Lesson) -> tuple[Lesson, list[FieldError]]:
    """Correct every unknown key in `changes` and an inline `encounter`, with an error for each."""
    encounter_type, errors = find_encounter_type(part.encounter), []
    if encounter_type is None:
        return part, []
    for key in "encounter", "changes":
        if isinstance(table := getattr(part, key), dict):
            corrected_table, causes = correct_nested_keys(table, encounter_type)
            part = part.model_copy(update={key: corrected_table})
            errors += [FieldError(key, cause) for cause in causes]
    return part, errors


def find_encounter_type(source: Any) -> type[Model] | None:
    """Return the model of the encounter `source`, or None if its system cannot be determined."""
    try:
        if isinstance(source, dict):
            data = inherit_keys(source)
            system_type = load_system_type(data.get(find_match("system", data) or "", ""))
            return system_type.specialize(data).encounter_type
        return type(encounter(source))
    except ValueError:
        return None
