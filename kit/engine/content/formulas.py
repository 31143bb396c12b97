"""Expressions bound to attributes. A name is looked up on loading, and never during a fight."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from kit.engine import Dice, Expression, Roll, parse_check, parse_expression
from kit.engine.content.models import split_condition
from kit.engine.dice_terms import COMPARISONS
from kit.engine.model import normalize_key, require_match

MAX_CACHED_VALUES = 10_000  # for each formula


@dataclass(slots=True)
class Scope:
    """Everything that an expression can name, during one use of an ability or effect."""

    system: Any
    user: Any
    target: Any
    attacker: Any = None  # in a reaction, or in `on_damaged`
    damage_taken: int = 0  # likewise
    stacks: int = 0  # in an effect
    total: int = 0  # of the check
    threshold: int = 0  # what it was compared with
    margin: int = 0  # by how much the check went the user's way
    fallen: Any = None  # a target who is down, and still receives outcomes
    attack_change: str = ""  # set by the outcome `attack`


type Amount = int | Roll
type Formula = Callable[[Scope], Amount]


class Field(NamedTuple):
    """A stat or meter. `path` is its dotted attribute path from a character."""

    path: str
    is_dice: bool = False


class LocatedError(ValueError):
    """An error whose message starts with the keys that lead to its cause."""


@contextmanager
def locate_errors(*keys: str) -> Iterator[None]:
    """Prefix a ValueError's message with `keys`, as `format_validation_error` does."""
    try:
        yield
    except ValueError as error:
        separator = " > " if isinstance(error, LocatedError) else ": "
        raise LocatedError(f"{' > '.join(keys)}{separator}{error}") from None


class ValueCache(dict[Any, Amount]):
    """The folded expression, by the value of its name or the tuple of its names' values."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    def __missing__(self, key: Any) -> Amount:
        names = self.expression.names
        values = dict(zip(names, (key,) if len(names) == 1 else key, strict=True))
        roll = self.expression.substitute(values)
        if len(self) >= MAX_CACHED_VALUES:
            self.clear()
        amount = self[key] = roll.bonus if type(roll) is Dice and not roll.count else roll
        return amount


@dataclass(frozen=True, slots=True)
class Binder:
    """Binds expressions that may name `fields` of a character, and `extras` of a `Scope`."""

    fields: Mapping[str, Field]
    extras: tuple[str, ...] = ()

    def add_extras(self, *extras: str) -> Binder:
        return Binder(self.fields, (*self.extras, *extras))

    def find_field(self, name: str) -> Field:
        """Return the field of a `Scope` that `name` means. An exact match is preferred."""
        owner, _, key = name.rpartition(".")
        if owner.lower() not in {"", "target"}:
            raise ValueError(f"Only “target.” can come before a name, not “{owner}.”.")
        candidates = [*self.fields, *(() if owner else self.extras)]
        matches = [item for item in candidates if normalize_key(item) == normalize_key(key)]
        if key not in matches and len(matches) > 1:
            raise ValueError(f"“{key}” could be {' or '.join(matches)}. Match its capitals.")
        if (key := require_match(key, candidates, "stat or meter")) not in self.fields:
            return Field(key)
        path, is_dice = self.fields[key]
        return Field(f"{'target' if owner else 'user'}.{path}", is_dice)

    def bind_expression(
        self, source: int | str | Expression, *, allows_dice: bool = True
    ) -> Formula:
        expression = source if isinstance(source, Expression) else parse_expression(source)
        fields = [self.find_field(name) for name in expression.names]
        if not allows_dice and (expression.has_dice or any(field.is_dice for field in fields)):
            raise ValueError(f"“{expression}” has dice, and only a number will do here.")
        cache = ValueCache(expression)
        if not fields:
            constant = cache[()]
            return lambda scope: constant
        get_values = operator.attrgetter(*(field.path for field in fields))
        if str(expression) == expression.names[0]:
            return cast("Formula", get_values)
        # Fail on loading if the dice can never be formed, as when their count is itself dice.
        sample = {
            name: Dice(1, 6) if field.is_dice else 2
            for name, field in zip(expression.names, fields, strict=True)
        }
        expression.substitute(sample)
        return lambda scope: cache[get_values(scope)]

    def bind_number(self, source: int | str | Expression) -> Callable[[Scope], int]:
        """Bind an expression that must have no dice."""
        return cast("Callable[[Scope], int]", self.bind_expression(source, allows_dice=False))

    def bind_comparison(self, text: str) -> Callable[[Scope], bool]:
        left, symbol, right = parse_check(text)
        get_left, get_right = self.bind_number(left), self.bind_number(right)
        compare = COMPARISONS[symbol]
        return lambda scope: compare(get_left(scope), get_right(scope))

    def bind_condition(self, text: str) -> Callable[[Scope], bool]:
        """Bind comparisons that are joined by `and` and `or`, and must have no dice."""
        groups = [list(map(self.bind_comparison, group)) for group in split_condition(text)]
        return lambda scope: any(all(holds(scope) for holds in group) for group in groups)

    def is_rolled_comparison(self, text: str) -> bool:
        """Return whether `text` is a single comparison that has dice."""
        if split_condition(text) != [[text]]:
            return False
        left, _, right = parse_check(text)
        names = (*left.names, *right.names)
        return left.has_dice or right.has_dice or any(self.find_field(name)[1] for name in names)
