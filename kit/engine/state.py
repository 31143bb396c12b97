"""The state of a fight: slotted dataclasses that can be copied between beats."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, fields, is_dataclass
from functools import lru_cache
from typing import Any, Literal

from kit.engine.effects import Effect, Effects
from kit.engine.encounter import Encounter, Sheet, Side
from kit.engine.model import Model
from kit.engine.rulings import Rulings

type Winner = Side | Literal["stalemate"]
type Stage = Literal["new", "opened", "rounds", "over"]


@dataclass(slots=True, eq=False)
class Actor:
    """The recipient of a question: a character, or a whole side."""

    name: str
    side: Side

    def __str__(self) -> str:
        return self.name


WHOLE_SIDE = {"party": Actor("The party", "party"), "foes": Actor("The GM", "foes")}


@dataclass(slots=True, eq=False)
class Character(Actor):
    """A combatant. A system adds one field per meter, and initializes them in `__post_init__`."""

    sheet: Sheet
    out: str = ""  # empty, or the elimination reason: "down", "removed" or a system's own
    zone: int = 0
    effects: Effects = field(default_factory=dict)

    def get_base_sheet(self) -> Sheet:
        """Return `sheet` without the modifiers of any effects."""
        return self.sheet

    def get_field_offset(self, name: str) -> int:
        """Return what the modifiers of effects have added to the derived field `name`."""
        return 0


@dataclass(slots=True, eq=False)
class State[C: Character]:
    """All mutable data of a fight."""

    encounter: Encounter[Any, Any]
    rulings: Rulings
    characters: list[C]
    round: int
    stage: Stage = "new"
    moment: str = ""  # the current phase, outside any character's turn
    waiting: list[C] = field(default_factory=list)  # yet to act this round, soonest first
    acted: list[C] = field(default_factory=list)
    active: C | None = None
    turns: int = 0  # the number of completed turns
    winner: Winner | None = None
    standing: dict[Side, list[C]] = field(default_factory=dict)
    against: dict[Side, list[C]] = field(default_factory=dict)  # that side's standing enemies
    # Each character who left before finishing this round's turn, with those who were to follow.
    missed_turns: tuple[tuple[C, list[C]], ...] = ()
    returning: tuple[C, ...] = ()  # back in `waiting`, and due for `System.rejoin_round`
    original_names: dict[str, str] = field(default_factory=dict)  # by current name, if different

    def get_original_name(self, name: str) -> str:
        """Return the name that keys this actor's dice and inputs. A rename does not change it."""
        return self.original_names.get(name, name)

    def refresh_standing(self) -> None:
        """Rebuild `standing` and `against`. Call this after a character joins or leaves.

        The lists are replaced, not mutated, so iteration over the old ones is safe.
        """
        party, foes = [], []
        for character in self.characters:
            if character.out:
                continue
            if character.side == "party":
                party.append(character)
            else:
                foes.append(character)
        self.standing = {"party": party, "foes": foes}
        self.against = {"party": foes, "foes": party}


def clone_state[T](value: T, memo: dict[int, Any] | None = None) -> T:
    """Return a deep copy that shares immutable values. Several times faster than `deepcopy`."""
    value_type: Any = type(value)
    copier = _get_copier(value_type)
    return value if copier is None else copier(value, {} if memo is None else memo)


IMMUTABLE_TYPES = frozenset({int, str, bool, float, type(None), Effect})


@lru_cache(maxsize=512)
def _get_copier(value_type: Any) -> Callable[[Any, dict[int, Any]], Any] | None:
    """Return the function that copies a `value_type`, or None if that type is immutable."""
    if value_type in IMMUTABLE_TYPES or issubclass(value_type, Model):
        return None
    if value_type in {list, tuple}:
        return lambda items, memo: value_type(
            [
                item
                if type(item) in IMMUTABLE_TYPES
                else memo.get(id(item)) or clone_state(item, memo)
                for item in items
            ]
        )
    if value_type is dict:
        return lambda items, memo: {
            clone_state(key, memo): clone_state(item, memo) for key, item in items.items()
        }
    if not is_dataclass(value_type):
        return deepcopy
    if value_type.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return None
    field_names = [dataclass_field.name for dataclass_field in fields(value_type)]

    def copy_dataclass(value: Any, memo: dict[int, Any]) -> Any:
        if id(value) in memo:
            return memo[id(value)]
        duplicate = memo[id(value)] = object.__new__(type(value))
        for name in [*field_names, *getattr(value, "__dict__", ())]:
            field_value = getattr(value, name)
            setattr(
                duplicate,
                name,
                field_value
                if type(field_value) in IMMUTABLE_TYPES
                else clone_state(field_value, memo),
            )
        return duplicate

    return copy_dataclass
