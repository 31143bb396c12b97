"""`Adapter`: what a system with its own rules declares in order to play abilities and effects."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kit.engine.content.formulas import Amount
from kit.engine.content.models import ContentTables, EffectDefinition
from kit.engine.effects import EffectKind
from kit.engine.meters import Meter
from kit.engine.questions import Action

type AttackOdds = Iterable[tuple[float, Amount]]  # the probability and damage of each kind of hit


def estimate_builtin_effect(kind: EffectKind) -> float:
    """Return 1 for an effect that the system runs, and 0 for one that the interpreter runs."""
    return not isinstance(kind, EffectDefinition)


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Adapter:
    """The names and estimates that `adapted_types.build_system_type` needs from one system.

    Each function's first parameters are the system and the state, unless stated.
    """

    # The system's own options
    end_turn: Action | None  # None if a turn is a single action
    blockable_ids: tuple[str, ...]  # of actions that no menu needs in order to have an answer
    other_turn_menus: tuple[str, ...] = ()  # methods, besides `turn_menu`
    reaction_menus: tuple[str, ...] = ()
    attack_steps: tuple[str, ...]  # methods of (table, state, attacker, target[, detail])

    # Meters and stats
    healed_meter: Meter
    cost_only_meters: tuple[Meter, ...] = ()  # not on the board; `spend_meter` pays them
    turn_only_meters: tuple[Meter, ...] = ()  # always 0 outside their owner's turn
    stat_meters: tuple[Meter, ...] = ()  # each follows the modifiers of the stat `meter.field`
    has_zones: bool = False

    # Effects
    tables_type: type[ContentTables] = ContentTables
    builtin_effects: Mapping[str, EffectKind] = field(default_factory=dict)  # for outcomes
    max_builtin_stacks: int = 9999
    # Set if the system has its own `[effects]` table: whether one raw entry needs the interpreter.
    is_data_effect: Callable[[Any], bool] | None = None

    # For bots
    attack_id: str = "attack"
    list_attack_odds: Callable[[Any, Any, Any, Any], AttackOdds]  # by attacker and target
    get_attack_cost: Callable[[Any, Any], tuple[Meter, int]] | None = None  # of (state, attacker)
    apply_armor: Callable[[Any, Any, Any, int], int] | None = None  # by target and damage
    estimate_effect_stack: Callable[[Any], float] = estimate_builtin_effect  # of an `EffectKind`
