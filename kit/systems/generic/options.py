"""The questions and actions of every game. They cite its own wording of the shared rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from kit.engine import (
    HUMAN_ONLY,
    Action,
    Meter,
    Move,
    Question,
    Refusal,
    Rule,
    create_improvise_action,
)
from kit.engine.content.compiler import escape_braces, format_amount


@dataclass(frozen=True, slots=True, eq=False)
class Options:
    turn_question: Question
    speed_question: Question
    next_question: Question
    end_turn: Action
    improvise: Action
    fast: Action
    slow: Action
    next: Action
    main_budget: Meter | None  # pays for improvising, and is what a Fast turn has less of
    nothing_left: Refusal
    improvise_move: Move
    end_moves: tuple[Move, Move]  # for anyone, and for a person only

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.end_turn, self.improvise, self.fast, self.slow, self.next


def build_options(turn_rule: Rule, order_rule: Rule, budgets: Sequence[Meter]) -> Options:
    budget = budgets[0] if budgets else None
    cost = escape_braces(format_amount(1, budget.name)) if budget else "Your turn"
    end_turn, improvise = Action("end-turn", "End turn", turn_rule), create_improvise_action(cost)
    return Options(
        Question(turn_rule, "{me}, what do you do?"),
        Question(order_rule, "{me}, Fast or Slow this round?", "order"),
        Question(order_rule, "{me}: who goes next?", "order"),
        end_turn,
        improvise,
        Action("fast", "Fast turn", order_rule),
        Action("slow", "Slow turn", order_rule),
        Action("next", "{target}", order_rule),
        budget,
        Refusal(turn_rule, f"That needs {cost}."),
        (improvise, None, HUMAN_ONLY),
        ((end_turn, None, None), (end_turn, None, HUMAN_ONLY)),
    )
