"""`Plan`: the validated inputs that determine the fights of a run."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kit.bots.resolution import Bots, BotSpec, normalize_bot_specs
from kit.catalog.discovery import SystemType, get_system_type
from kit.engine import SIDES, Encounter, Rule, Side, require_match
from kit.play import encounters
from kit.play.encounters import EncounterSource
from kit.play.game import Game
from kit.sim.habits import Habit, get_callable_name
from kit.sim.numbers import apply_numbers

type SeriesSource = EncounterSource | Sequence[EncounterSource]

PLAN_KEYWORDS = ("seed", "bots", "rulings", "numbers", "system", "series")  # of `build_plan`
MAX_LEGS = 20
LEG_SEED_STRIDE = 10**12


@dataclass(frozen=True, slots=True)
class Plan:
    legs: tuple[Encounter[Any, Any], ...]  # a series has more than one
    system_type: SystemType  # that of the first leg, since each leg's content has its own class
    bots: dict[Side, BotSpec]
    seed: int
    numbers: dict[str, Any]  # for display only: `legs` already includes them

    def get_leg_seed(self, leg_index: int) -> int:
        return self.seed + leg_index * LEG_SEED_STRIDE

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules of every leg, with one for each id."""
        rules = (rule for leg in self.legs for rule in get_system_type(leg).rules)
        return tuple({rule.id: rule for rule in rules}.values())

    @property
    def title(self) -> str:
        titles = [leg.title for leg in self.legs]
        if titles[1:] and len(set(titles)) == 1:
            return f"{titles[0]}, {len(titles)} times running"
        return ", then ".join(titles)

    @property
    def bot_names(self) -> dict[Side, str]:
        return {
            side: bot if isinstance(bot, str) else get_callable_name(bot, "your function")
            for side, bot in self.bots.items()
        }


def build_plan(
    source: SeriesSource,
    *,
    seed: int = 1,
    rulings: Mapping[str, Any] | None = None,
    numbers: Mapping[str, Any] | None = None,
    bots: Bots = None,
    system: SystemType | None = None,
    series: int = 1,
) -> Plan:
    """Validate these arguments of `simulate`, and load the encounters."""
    sources: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if any(isinstance(leg_source, Game) for leg_source in sources):
        raise ValueError(
            "source must be an encounter, such as game.encounter, not a Game. "
            "Use kit.coach(game) to simulate from a game's current position."
        )
    rulings, numbers = validate_mapping(rulings, "rulings"), validate_mapping(numbers, "numbers")
    sources *= validate_integer(series, "series", 1, MAX_LEGS)
    validate_integer(len(sources), "The number of fights in a series", 1, MAX_LEGS)
    updates = {"rulings": rulings} if rulings else {}
    legs = [encounters.encounter(leg_source, variant=system, **updates) for leg_source in sources]
    if len(system_ids := {leg.system for leg in legs}) > 1:
        raise ValueError(
            f"The encounters of a series must use one system, not {sorted(system_ids)}."
        )
    system_type = get_system_type(legs[0])
    legs = apply_numbers(legs, system_type, numbers)
    system_type = get_system_type(legs[0])  # `numbers` may have changed its content

    bot_specs: dict[Side, BotSpec] = {}
    for side in SIDES:
        bot = normalize_bot_specs(bots).get(side, legs[0].bots.get(side, "tactical"))
        if isinstance(bot, Habit):
            bot.validate_names(system_type(), legs)
        bot_specs[side] = bot if callable(bot) else require_match(bot, system_type.bots, "bot")
    seed = validate_integer(seed, "seed", -(2**64), 2**64)
    return Plan(tuple(legs), system_type, bot_specs, seed, numbers)


def validate_mapping(value: Any, name: str) -> dict[str, Any]:
    """Return the mapping `value` as a new dict, or {} for None. `name` labels the ValueError."""
    if value is not None and not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a dict of names and values, not {value!r:.60}.")
    return dict(value or {})


def validate_integer(value: Any, name: str, minimum: int, maximum: int) -> int:
    """Return `value` as an int within the inclusive bounds. Accept integral floats, such as 1e4."""
    is_integral_float = isinstance(value, float) and value.is_integer()
    try:
        integer = int(value) if is_integral_float else operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be an integer, not {value!r:.60}.") from None
    if not minimum <= integer <= maximum:
        raise ValueError(f"{name} must be from {minimum:,} to {maximum:,}, not {value!r:.60}.")
    return integer
