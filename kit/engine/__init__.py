"""The engine API that a system package imports. It performs no I/O and imports no system."""

from typing import TYPE_CHECKING

from kit.engine.bots import Bot, Choice, random
from kit.engine.dice import (
    Dice,
    DiceExpression,
    Roll,
    RollResult,
    add_dice,
    compute_distribution,
    compute_success_probability,
    format_percentage,
)
from kit.engine.effects import Effect, EffectKind, add_effect, decrement_duration
from kit.engine.encounter import OPPOSING_SIDE, SIDES, Encounter, Sheet, Side
from kit.engine.meters import Meter
from kit.engine.model import (
    Bonus,
    Count,
    Model,
    Name,
    Positive,
    canonicalize_keys,
    normalize_key,
    require_match,
)
from kit.engine.notation import (
    Check,
    DiceText,
    Expression,
    parse_check,
    parse_dice,
    parse_expression,
)
from kit.engine.position import Badge, Face
from kit.engine.questions import (
    HUMAN_ONLY,
    Action,
    Move,
    Question,
    Refusal,
    create_improvise_action,
)
from kit.engine.rules import Rule, collect_rules, merge_rules
from kit.engine.rulings import Rulings, define_ruling, number
from kit.engine.state import WHOLE_SIDE, Actor, Character, State
from kit.engine.system import Cards, System
from kit.engine.table import Table
from kit.imports import create_submodule_getter

if not TYPE_CHECKING:  # so that mypy still rejects a misspelt import
    __getattr__ = create_submodule_getter(__name__)

__all__ = [
    "HUMAN_ONLY",
    "OPPOSING_SIDE",
    "SIDES",
    "WHOLE_SIDE",
    "Action",
    "Actor",
    "Badge",
    "Bonus",
    "Bot",
    "Cards",
    "Character",
    "Check",
    "Choice",
    "Count",
    "Dice",
    "DiceExpression",
    "DiceText",
    "Effect",
    "EffectKind",
    "Encounter",
    "Expression",
    "Face",
    "Meter",
    "Model",
    "Move",
    "Name",
    "Positive",
    "Question",
    "Refusal",
    "Roll",
    "RollResult",
    "Rule",
    "Rulings",
    "Sheet",
    "Side",
    "State",
    "System",
    "Table",
    "add_dice",
    "add_effect",
    "canonicalize_keys",
    "collect_rules",
    "compute_distribution",
    "compute_success_probability",
    "create_improvise_action",
    "decrement_duration",
    "define_ruling",
    "format_percentage",
    "merge_rules",
    "normalize_key",
    "number",
    "parse_check",
    "parse_dice",
    "parse_expression",
    "random",
    "require_match",
]  # fmt: skip
