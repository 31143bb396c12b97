"""The system's questions, actions and refusals."""

from dataclasses import dataclass
from functools import lru_cache

from kit.engine import Action, Question, Refusal, create_improvise_action
from kit.systems.turn_effects import rulebook as book

TURN_QUESTION = Question(book.ACTIONS, "{me}, what do you do?")
AUTO_PASS_TURN_QUESTION = Question(book.ACTIONS, TURN_QUESTION.prompt, "order")
EFFECT_ORDER_QUESTION = Question(
    book.ORDER, "{me}’s {state.effect_timing} of Turn: which effect is next?", "order"
)

END_TURN = Action("end-turn", "Pass the Turn", book.PASSING)
SHIELD = Action("shield", "Shield", book.SHIELD, "1 Quick Action")
IMPROVISE = create_improvise_action("1 Action Point")

TOO_FEW_POINTS = Refusal(book.ACTIONS, "Not enough Action Points: {me} has {me.action_points}.")
NO_QUICK_ACTION = Refusal(book.ACTIONS, "{me} has no Quick Action left.")
BARRIER_FULL = Refusal(book.CEILING, "{me}’s Barrier is full.")
NO_BANE = Refusal(book.TREAT, "{me} has no Bane to treat.")
HARMFUL_FIRST = Refusal(book.ORDER, "Under the ruling in force, harmful effects come first.")
EFFECTS_FIRST = Refusal(book.START, "{me}’s start-of-Turn effects must happen first.")
HAS_PASSED = Refusal(book.END, "{me} has passed, so only end-of-Turn effects are left.")
TIMING_REFUSALS = {
    "start": Refusal(book.START, "That effect happens once, at the start of {me}’s Turn."),
    "end": Refusal(book.END, "That effect happens once, after {me} passes."),
}

# Each targeted action has an untargeted form, which is shown when every target is refused.
TREAT = Action("treat", "Treat {target.name}", book.TREAT, SHIELD.cost)
TREAT_ANY = Action("treat", "Treat a Bane", book.TREAT, SHIELD.cost)


@lru_cache(maxsize=256)
def build_attack_actions(
    strike_cost: int, afflict_cost: int
) -> tuple[tuple[Action, Action, int], ...]:
    """Return (targeted action, untargeted action, cost) for Strike and for Afflict."""
    attack_actions = []
    for rule, cost in (book.STRIKE, strike_cost), (book.AFFLICT, afflict_cost):
        cost_text = f"{cost} Action Point{'s' if cost > 1 else ''}"
        targeted_action = Action(rule.id, f"{rule.title} {{target}}", rule, cost_text)
        attack_actions.append((targeted_action, Action(rule.id, rule.title, rule, cost_text), cost))
    return tuple(attack_actions)


@lru_cache(maxsize=1024)
def build_effect_action(effect_id: str, name: str) -> Action:
    """Return the action that resolves an effect. Labels are templates, so braces are escaped."""
    return Action(effect_id, name.replace("{", "{{").replace("}", "}}"), book.ORDER)


@dataclass(frozen=True, slots=True)
class Bane:
    """A harmful effect, as the target of Treat."""

    id: str
    name: str


get_bane = lru_cache(maxsize=1024)(Bane)
