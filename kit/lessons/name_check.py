"""Finds the names in a part of a lesson that its fight does not have."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches

from kit.engine import normalize_key, require_match
from kit.engine.model import find_match
from kit.engine.questions import Refused
from kit.lessons import solutions
from kit.lessons.attempt import Attempt
from kit.lessons.conditions import AttemptTrace, is_quantity, parse_condition
from kit.lessons.field_check import FieldError
from kit.lessons.lesson import NEXT_ACTOR_PREDICTION, Lesson
from kit.lessons.validation import validate_action_id
from kit.play.game import Game

STATUSES = ("acting", "standing", "out", "down")
SEQUENCE_KEYS = frozenset({"solution", "wrong", "after"})
# Overrides for the fields that do not affect the options, and may be invalid themselves.
UNPLAYED_FIELDS = {"predict": "", "rules": (), "show": (), "watch": ()}


def list_offered_ids(part: Lesson, entries: tuple[str, ...]) -> list[str]:
    """Return the option ids displayed after `entries`, or [] if `entries` cannot be played."""
    with suppress(ValueError, Refused):
        attempt = Attempt(part.model_copy(update=UNPLAYED_FIELDS))
        solutions.play_sequence(attempt, entries)
        return solutions.list_allowed_ids(solutions.get_displayed_decision(attempt))
    return []


def format_option_error(part: Lesson, key: str, index: int, error: ValueError) -> str:
    """Reword `error`, raised for entry `index` under `key`, with the options at that move."""
    entries = getattr(part, key)
    entry = entries[index]
    cause, separator, all_ids = str(error).partition(" Choose from: ")
    suggestion = separator + all_ids
    if "," in entry:
        items = ", ".join(f'"{item.strip()}"' for item in entry.split(",") if item.strip())
        cause, suggestion = f"“{entry}” is read as one option. Write a list: [{items}].", ""
    elif not separator:  # `error` names a close match
        return cause
    if key not in SEQUENCE_KEYS:
        return cause + suggestion
    if offered_ids := list_offered_ids(part, entries[:index]):
        return f"{cause} Move {index + 1} offers: {', '.join(offered_ids)}."
    return cause


class NameChecker:
    """Each `validate_` method raises ValueError for a name that `game` does not have."""

    def __init__(self, game: Game) -> None:
        self.game, self.trace = game, AttemptTrace((), game.board)
        self.effects = game.encounter.get_effect_kinds()

    def iter_errors(self, part: Lesson) -> Iterator[FieldError]:
        checks: dict[str, tuple[tuple[str, ...], Callable[[str], object]]] = {
            "foes": (() if part.learner_plays_foes else part.foes, self.validate_option),
            "offer": (part.offer, self.validate_option),
            "show": (part.show, self.validate_meter),
            "watch": (part.watch, self.trace.get_panel),
            "win": (part.win, self.validate_condition),
            "until": (part.until, self.validate_condition),
            "predict": ((part.predict,) if part.predict else (), self.validate_prediction),
            "after": (part.after, self.validate_move),
            "rules": (part.rules, self.game.system.get_rule),
            "solution": (() if part.predict else part.solution, self.validate_move),
            "wrong": (() if part.predict else part.wrong, self.validate_move),
        }
        for key, (items, validate_item) in checks.items():
            for index, item in enumerate(items):
                try:
                    validate_item(item)
                except ValueError as error:
                    is_option = validate_item in {self.validate_option, self.validate_move}
                    cause = format_option_error(part, key, index, error) if is_option else error
                    yield FieldError(key, str(cause))

    def validate_meter(self, name: str) -> None:
        require_match(name, [meter.name for meter in self.game.system.meters], "meter")

    def validate_option(self, option_id: str) -> None:
        validate_action_id(option_id, self.game)
        position = self.game.board
        targets = [
            *(panel.name for panel in position.panels),
            *self.game.encounter.get_zone_names(),
            *(card.id for pile in position.piles for card in pile.cards),
            *self.effects,
        ]
        for target in option_id.split(":")[1:]:
            require_match(target, dict.fromkeys(targets), "target")

    def validate_move(self, entry: str) -> None:
        option_id, _ = solutions.split_repeat_suffix(entry)
        # "skip" answers a request for text.
        if not find_match(option_id, (*solutions.BOT_COMMANDS, "skip")):
            self.validate_option(option_id)

    def validate_prediction(self, text: str) -> None:
        if is_quantity(text):
            self.validate_quantity(text)
        elif text != NEXT_ACTOR_PREDICTION:
            self.validate_condition(text)

    def validate_condition(self, text: str) -> None:
        condition = parse_condition(text)
        condition.is_met(self.trace)
        if condition.quantity:
            self.validate_quantity(condition.quantity)
        if condition.status and condition.status not in STATUSES:
            # A system may have statuses of its own, so only a near miss of these is an error.
            for status in get_close_matches(condition.status.lower(), STATUSES, 1, 0.7):
                raise ValueError(
                    f"There is no status “{condition.status}”. Did you mean “{status}”?"
                )

    def validate_quantity(self, quantity: str) -> None:
        self.trace.get_quantity(quantity)
        attribute = quantity.rpartition(":")[2].strip()
        if quantity.startswith("rule "):
            self.game.system.get_rule(quantity.removeprefix("rule "))
        elif attribute.startswith("+"):
            # A badge such as "Wound" is no effect, so only a near miss of an effect is an error.
            names = [kind.name for kind in self.effects.values()]
            if get_close_matches(normalize_key(attribute[1:]), map(normalize_key, names), 1, 0.8):
                require_match(attribute[1:], names, "effect")
