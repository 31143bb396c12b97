"""Convert and validate the answers that a person gives to a game."""

from pydantic import ValidationError

from kit.engine import Model, Refusal, decisions, normalize_key, require_match
from kit.engine.citations import cite_refusal
from kit.engine.model import find_match, format_validation_error
from kit.engine.questions import Decision, Refused
from kit.engine.rules import FIGHT
from kit.play.encounters import convert_to_builtins
from kit.play.runner import Runner


def validate_fields[M: Model](model_type: type[M], /, **fields: object) -> M:
    """Return a model with these fields, or raise `Refused` with the validation error."""
    try:
        return model_type.model_validate(fields)
    except ValidationError as error:
        raise Refused(format_validation_error(error)) from None


def join_typed_values(values: tuple[object, ...]) -> str:
    """Return an answer as text. Faces may come one by one, or as a list, array or column."""
    parts = convert_to_builtins(values)
    return " ".join(map(str, parts[0] if len(parts) == 1 and type(parts[0]) is list else parts))


def resolve_answer(decision: Decision, answer: str) -> str | None:
    """Return `answer`, or None if it leaves a roll, a draw or a description to the kit."""
    is_automatic = decision.kind != "choice" and normalize_key(answer) == decision.options[-1].id
    return None if is_automatic else answer


def find_character_index(runner: Runner, who: str) -> int:
    names = runner.character_names
    return names.index(require_match(who, names, "character"))


def find_refusal(runner: Runner, who: str, option_id: str) -> Refusal | None:
    """Return why `who` cannot take this option now, or None if they can."""
    return cite_refusal(runner.system, find_uncited_refusal(runner, who, option_id))


def find_uncited_refusal(runner: Runner, who: str, option_id: str) -> Refusal | None:
    pending = runner.pending
    if pending is None or normalize_key(pending.who) != normalize_key(who):
        return find_off_menu_refusal(runner, who, option_id) or Refusal(
            runner.system.turn_rule,
            f"{runner.character_names[find_character_index(runner, who)]} must wait. "
            f"The question is: {runner.require_pending().prompt}",
        )
    options = {option.id: option for option in pending.options}
    if match := find_match(option_id, options):
        return options[match].refusal
    # A whole side may be asked, and no rule about characters applies to it.
    is_character = find_match(who, runner.character_names)
    if is_character and (refusal := find_off_menu_refusal(runner, who, option_id)):
        return refusal
    allowed = ", ".join(option.id for option in pending.options if not option.refusal)
    return Refusal(pending.rule, f"“{option_id}” is not an option now. Choose from: {allowed}.")


def find_off_menu_refusal(runner: Runner, who: str, option_id: str) -> Refusal | None:
    index = find_character_index(runner, who)
    if runner.pending is None:
        return Refusal(FIGHT, runner.read_only or "The fight is over.")
    character = runner.state.characters[index]
    if character.out:
        return Refusal(runner.system.down_rule, f"{character} is out of the fight.")
    refusal = runner.system.why_not(runner.state, character, normalize_key(option_id).split(":")[0])
    return refusal and decisions.format_refusal(refusal, runner.state, character)
