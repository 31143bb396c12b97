"""The text of a roll: its prompt, the faces that a player types, and its event."""

import re
from collections.abc import Sequence

from kit.engine.decisions import MAX_TEXT_LENGTH
from kit.engine.dice import Dice, Roll, build_roll, compute_distribution
from kit.engine.dice_terms import DiceTerm
from kit.engine.expression_tree import format_node, format_term
from kit.engine.inputs import Value
from kit.engine.model import normalize_key
from kit.engine.questions import Refused
from kit.engine.state import Actor

FACE_SEPARATOR = re.compile(r"[,;+/&()\[\]!]|\band\b", re.IGNORECASE)
FATE_TOKEN = re.compile(r"[+-]?[1-9][0-9]*|[^\s,;()\[\]]")


def format_step_dice(roll: Roll, term: DiceTerm) -> str:
    """Return the notation that the step for `term` shows: all of `roll` if it has one term."""
    return str(roll) if len(roll.terms) == 1 else format_term(term)


def format_prompt(actor: Actor, roll: Roll, term: DiceTerm, why: str, needs_faces: bool) -> str:
    context = f" (part of {roll})" if len(roll.terms) > 1 else ""
    prompt = f"Roll {format_step_dice(roll, term)}{context} for {actor}{why and ', '}{why}."
    if term.reroll or term.explodes:
        return f"{prompt} Give the extra rolls last."
    return f"{prompt} Give each die, not the total." if needs_faces and term.count > 1 else prompt


def split_fate_faces(text: str) -> list[str]:
    """Split `text` into numbers, where a sign alone means 1 or -1."""
    tokens = FATE_TOKEN.findall(re.sub("[−–]", "-", text))
    return [{"+": "1", "-": "-1"}.get(token, token) for token in tokens]


def normalize_typed_text(text: str) -> str:
    """Return a key that ignores the separators of typed faces, but not their signs."""
    if (characters := set(text) - set("0, ")) and characters <= set("+-−–"):
        text = " ".join(split_fate_faces(text))
    return normalize_key(re.sub(r"(?<!\S)[-−–](?=\d)", "minus", FACE_SEPARATOR.sub(" ", text)))


def parse_numbers(value: Value, term: DiceTerm) -> tuple[int, ...]:
    """Return the numbers in `value`, or an empty tuple if it holds anything else."""
    text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if len(text) > MAX_TEXT_LENGTH and not isinstance(value, tuple):
        return ()
    tokens = split_fate_faces(text) if term.is_fate else FACE_SEPARATOR.sub(" ", text).split()
    is_numeric = all(re.fullmatch(r"[+-]?\d+", token) for token in tokens)
    return tuple(map(int, tokens)) if is_numeric else ()


def parse_faces(value: Value, roll: Roll, term: DiceTerm, needs_faces: bool) -> tuple[int, ...]:
    """Return the faces of `term` in `value`, such as "4 2" or "4 and 2", or raise Refused.

    Unless `needs_faces`, their total is accepted too, and returned as a 1-tuple.
    """
    numbers = parse_numbers(value, term)
    if term.sides in {10, 100} and (len(numbers) >= term.count or term.keep_count == 1):
        numbers = tuple(number or term.sides for number in numbers)  # printed as 0 or 00
    are_faces = len(numbers) >= term.count and all(number in term.face_range for number in numbers)
    missing_count = term.count_missing_faces(numbers) if are_faces else -1
    if not missing_count:
        return numbers
    accepts_total = not needs_faces and not (term.success and term.count == 1)
    if accepts_total and term.is_typed_total(numbers) and is_possible_total(term, numbers[0]):
        return numbers
    notation = format_step_dice(roll, term)
    if missing_count > 0:
        raise Refused(
            f"For {notation}, roll {missing_count} more, and give every number in the order "
            f"rolled: {' '.join(map(str, numbers))}{' ?' * missing_count}."
        )
    bonus = " The kit adds the bonus." if roll.bonus else ""
    raise Refused(f"For {notation}, give {describe_expected_input(term, accepts_total)}.{bonus}")


def is_possible_total(term: DiceTerm, total: int) -> bool:
    if term.explodes or term.success:
        return bool(compute_distribution(build_roll(term)).quantity(total))
    return term.bounds[0] <= total <= term.bounds[1]


def describe_expected_input(term: DiceTerm, accepts_total: bool) -> str:
    expected = "one number" if term.count == 1 else f"{term.count} numbers, one for each die,"
    expected += f" from {term.face_range[0]} to {term.face_range[-1]}"
    if term.reroll:
        expected += ", then each reroll"
    if term.explodes:
        expected += f", then another roll for each {term.sides}"
    if not accepts_total or (term.count == 1 and not term.explodes):
        return expected
    if term.success:
        return f"{expected}, or the number of successes"
    if term.keep_count == 1:
        return f"{expected}, or just the {term.keep}"
    total = f"the total of the {term.keep} {term.keep_count}" if term.keep else "their total"
    limits = "" if term.explodes else ", from {} to {}".format(*term.bounds)
    return f"{expected}, or {total}{limits}"


def format_roll(actor: Actor, roll: Roll, why: str, values: Sequence[Sequence[int]]) -> str:
    """Return the event for the last of `values`, which are those of the terms rolled so far."""
    term = roll.terms[len(values) - 1]
    if isinstance(roll, Dice):
        calculation = format_dice_calculation(roll, values[0])
    else:
        calculation = format_term_calculation(term, values[-1])
        if len(values) == len(roll.terms) and roll.tree != term:
            totals = list(map(DiceTerm.calculate_total, roll.terms, values, strict=True))
            arithmetic = format_node(roll.tree, " ", iter(totals)).replace("*", "×")
            label = f"In all, {roll} is" if len(values) > 1 else "In all,"
            calculation += f". {label} {arithmetic} = {roll.combine_totals(totals)}"
        calculation = calculation.replace(" - ", " − ")
    return f"{actor} rolls {format_step_dice(roll, term)}{why and ' '}{why}: {calculation}."


def format_dice_calculation(dice: Dice, faces: Sequence[int]) -> str:
    calculation = (", " if dice.keep else " + ").join(map(str, faces))
    if dice.bonus:
        calculation += f" {'+' if dice.bonus > 0 else '−'} {abs(dice.bonus)}"
    if dice.keep and len(faces) > 1:
        calculation = f"{', '.join(map(str, faces))}, for {dice.calculate_total(faces)}"
    elif dice.bonus or len(faces) > 1:
        calculation += f" = {dice.calculate_total(faces)}"
    return calculation


def format_term_calculation(term: DiceTerm, faces: Sequence[int]) -> str:
    total = term.calculate_total(faces)
    result = f"{total} {'success' if total == 1 else 'successes'}" if term.success else str(total)
    if term.is_typed_total(faces):
        return result
    dice_texts = []
    for first_face, group in zip(faces, term.group_faces(faces)[0], strict=False):
        is_rerolled = term.reroll and term.reroll.matches_face(first_face)
        dice_texts.append(
            "!+".join(map(str, group)) + (f" (was {first_face})" if is_rerolled else "")
        )
    if term.keep:
        kept = " + ".join(map(str, kept_faces := term.split_faces(faces)[0]))
        suffix = f" = {total}" if len(kept_faces) > 1 else ""
        return f"{', '.join(dice_texts)}, keeping {kept}{suffix}"
    if term.success or term.is_fate:
        return f"{', '.join(dice_texts)}, for {result}"
    return f"{' + '.join(dice_texts)} = {total}" if len(faces) > 1 else result
