"""Habits: declarative bots, such as "always Slow" or "Heal when Stress >= 4"."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kit.bots.inherited import get_named_bot
from kit.engine import Character, Choice, Encounter, Move, System, normalize_key, require_match
from kit.engine.bots import matches_option_id
from kit.sim.option_sampling import resolve_option_ids

OPERATORS = {
    "<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge, "==": operator.eq,
    "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt,
}  # fmt: skip
CONDITION_PATTERN = re.compile(
    rf"([^<>=!≤≥]{{1,80}})({'|'.join(OPERATORS)})\s*(\d{{1,4}})\s*(%?)\s*"
)


@dataclass(frozen=True)
class MeterCondition:
    """A predicate that compares one of the chooser's meters with `threshold`."""

    meter_name: str
    operator_symbol: str
    threshold: int
    is_percentage: bool

    def __call__(self, choice: Choice) -> bool:
        character = choice.me
        if not isinstance(character, Character):
            return False
        meter = choice.get_meter(self.meter_name)
        value, threshold = getattr(character, meter.field), self.threshold
        if self.is_percentage:
            if (maximum := meter.get_maximum(character)) is None:
                raise ValueError(
                    f"{meter.name} has no maximum, so “{self}” cannot use a percentage."
                )
            value, threshold = 100 * value, threshold * maximum
        return bool(OPERATORS[self.operator_symbol](value, threshold))

    def __str__(self) -> str:
        unit = "%" if self.is_percentage else ""
        return f"{self.meter_name} {self.operator_symbol} {self.threshold}{unit}"


@dataclass(eq=False, repr=False)
class Habit:
    """The bot that `habit` returns, with its arguments as fields. `Game` accepts it too."""

    options: tuple[str, ...]
    never: tuple[str, ...]
    when: Callable[[Choice], object] | None
    who: tuple[str, ...]
    otherwise: str | Habit
    validated_system_ids: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        clauses = []
        if self.options:
            clauses.append(f"{'' if self.when else 'always '}{' or '.join(self.options)}")
        if self.never:
            clauses.append(f"never {' or '.join(self.never)}")
        prefix = f"{', '.join(self.who)}: " if self.who else ""
        suffix = f" when {get_callable_name(self.when, 'a condition holds')}" if self.when else ""
        return f"{prefix}{' and '.join(clauses)}{suffix}, otherwise {self.otherwise}"

    def __repr__(self) -> str:
        return f"<Habit: {self}>"

    @property
    def __name__(self) -> str:
        return str(self)

    def get_chain(self) -> list[Habit]:
        """Return this habit, followed by the habits nested in `otherwise`."""
        return [self, *(self.otherwise.get_chain() if isinstance(self.otherwise, Habit) else [])]

    def __call__(self, choice: Choice) -> Move:
        if choice.system.id not in self.validated_system_ids:
            self.validate_names(choice.system, [choice.state.encounter])
        return self.choose_move(choice, set())

    def choose_move(self, choice: Choice, used_options: set[str]) -> Move:
        """Return a move. Add the `options` or `never` entries that applied to `used_options`."""
        moves = choice.moves
        if self.who and not any(
            normalize_key(name) in get_actor_keys(choice.me) for name in self.who
        ):
            return self._choose_fallback(choice, used_options)
        for option in self.options:
            if matching_moves := [move for move in moves if matches_option_id(move, option)]:
                if self.when and not self.when(choice):
                    return self._choose_fallback(choice, used_options)
                used_options.add(option)
                return self._choose_from_subset(matching_moves, choice, used_options)
        excluded = [
            (option, move)
            for option in self.never
            for move in moves
            if matches_option_id(move, option)
        ]
        allowed_moves = [move for move in moves if all(move is not other for _, other in excluded)]
        if excluded and allowed_moves and (not self.when or self.when(choice)):
            used_options.update(option for option, _ in excluded)
            return self._choose_from_subset(allowed_moves, choice, used_options)
        return self._choose_fallback(choice, used_options)

    def _choose_fallback(self, choice: Choice, used_options: set[str]) -> Move:
        """Return the move that `otherwise` chooses."""
        if isinstance(self.otherwise, Habit):
            return self.otherwise.choose_move(choice, used_options)
        return get_named_bot(choice.system, self.otherwise)(choice)

    def _choose_from_subset(
        self, moves: list[Move], choice: Choice, used_options: set[str]
    ) -> Move:
        """Return the move that `otherwise` chooses from `moves`, or else a random one of them."""
        if len(moves) == 1:
            return moves[0]
        if (move := self._choose_fallback(choice, used_options)) in moves:
            return move
        all_moves, choice.moves = choice.moves, moves
        with suppress(LookupError):  # the bot may assume an option that `moves` omits
            move = self._choose_fallback(choice, used_options)
        choice.moves = all_moves
        return move if move in moves else choice.any(moves)

    def validate_names(
        self, system: System[Any, Any], encounters: Sequence[Encounter[Any, Any]]
    ) -> None:
        """Raise ValueError for a character, meter, bot or option unknown in `encounters`."""
        roster = [entry for encounter in encounters for entry in encounter.iter_characters()]
        names = dict.fromkeys(alias for name, _, sheet in roster for alias in (sheet.name, name))
        for link in self.get_chain():
            for name in link.who:
                require_match(name, names, "character")
            if isinstance(link.when, MeterCondition):
                require_match(
                    link.when.meter_name, [meter.name for meter in system.meters], "meter"
                )
            if isinstance(link.otherwise, str):
                require_match(link.otherwise, system.bots, "bot")
            resolve_option_ids(system, encounters, [*link.options, *link.never])
        self.validated_system_ids.add(system.id)


def get_actor_keys(actor: Any) -> tuple[str, str]:
    """Return the normalized names of `actor` and of its sheet, such as Goblin 1 and Goblin."""
    return normalize_key(actor.name), normalize_key(getattr(actor, "sheet", actor).name)


def get_callable_name(function: object, default: str) -> str:
    """Return a display name for `function`, or `default` if it is anonymous."""
    name = getattr(function, "__name__", str(function) if type(function) is MeterCondition else "")
    return default if name in {"", "<lambda>"} else name


def habit(
    *options: str,
    when: str | Callable[[Choice], object] | None = None,
    never: str | Iterable[str] = (),
    who: str | Iterable[str] = (),
    otherwise: str | Habit = "tactical",
) -> Habit:
    """Return a bot that chooses the first allowed of `options`, and avoids those in `never`.

    `when` is a meter condition, such as "Stress >= 4" or "Health < 50%", or a predicate on the
    choice. `who` restricts the habit to the named characters. `otherwise`, a bot's name or another
    habit, makes every other choice.

    >>> habit("heal", when="Stress >= 4", otherwise=habit("slow"))
    <Habit: heal when Stress >= 4, otherwise always slow, otherwise tactical>
    """
    never, who = ((names,) if isinstance(names, str) else tuple(names) for names in (never, who))
    if not (options or never) or not all(isinstance(name, str) for name in (*options, *never)):
        raise ValueError('habit requires option ids as strings, such as habit("slow").')
    if not isinstance(otherwise, str | Habit):
        raise ValueError(f"otherwise must be a bot name or a Habit, not {otherwise!r:.60}.")
    if when is not None and not callable(when):
        if not (match := CONDITION_PATTERN.fullmatch(str(when))):
            raise ValueError(
                f"Cannot parse when={str(when)[:100]!r}. "
                'Expected a condition such as "Stress >= 4" or "Health < 50%".'
            )
        when = MeterCondition(match[1].strip(), match[2], int(match[3]), bool(match[4]))
    return Habit(options, never, when, who, otherwise)
