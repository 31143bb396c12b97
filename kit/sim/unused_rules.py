"""The most instructive rule that one side of a fight never used, or else used least."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kit.engine import Action, Move, Rule, Side
from kit.engine.actions import iter_system_actions
from kit.engine.questions import format_option_id
from kit.engine.rules import KIT_RULES, get_cited_rule
from kit.play.game import Game
from kit.play.steps import Step
from kit.sim.reviews import get_previous_checkpoint
from kit.sim.rollouts import DecisionPoint, RolloutContext

MAX_REPLAYED_CHOICES = 150  # the last ones of a longer fight


@dataclass(slots=True)
class Offers:
    """The choices at which an option of one rule was allowed."""

    first_step: Step
    first_option: str
    labels: list[str] = field(default_factory=list)
    steps: set[Step] = field(default_factory=set)
    is_tactical: bool = False  # the tactical bot would have taken it at least once


def find_unused_rule(
    game: Game, context: RolloutContext, side: Side, first_event_index: int
) -> tuple[Rule | None, str]:
    """Return the rule and a sentence about it, or (None, "") if the system has no rules."""
    steps = [
        step
        for step in game.steps
        if step.signature
        and (step.signature.kind, step.signature.side) == ("choice", side)
        and not step.is_override
        and step.first_event >= first_event_index
    ]
    offers_by_rule, use_counts = collect_offers(steps[-MAX_REPLAYED_CHOICES:], context)
    used_rules = {*KIT_RULES, *use_counts}
    actions = [
        replace(action, rule=get_cited_rule(game.system, action.rule))
        for action in iter_system_actions(type(game.system))
    ]
    earlier_steps = steps[:-MAX_REPLAYED_CHOICES]
    earlier_ids = {get_chosen_option(step).partition(":")[0] for step in earlier_steps}
    used_rules |= {action.rule for action in actions if action.id in earlier_ids}
    used_rules |= {rule for rule in game.system.rules if rule.id in earlier_ids}

    def rank_rule(rule: Rule) -> tuple[bool, bool, bool, int]:
        offers = offers_by_rule[rule]
        is_useful = offers.is_tactical or has_effect(offers, context)
        return is_useful, rule.origin == "book", offers.is_tactical, len(offers.steps)

    if unused_rules := [rule for rule in offers_by_rule if rule not in used_rules]:
        rule = max(unused_rules, key=rank_rule)
        return rule, format_offers(rule, offers_by_rule[rule], is_partial=bool(earlier_steps))
    return find_unoffered_rule(game, actions, used_rules) or find_least_used_rule(
        game, use_counts, is_partial=bool(earlier_steps)
    )


def get_chosen_option(step: Step) -> str:
    assert step.input
    return str(step.input.value)


def is_pass(move: Move, moves: Sequence[Move]) -> bool:
    """Return whether `move` is last and, unlike some other move, has no cost and no target."""

    def is_plain(other: Move) -> bool:
        return not other[0].cost and other[1] is None

    return move is moves[-1] and is_plain(move) and not all(map(is_plain, moves))


def collect_offers(
    steps: list[Step], context: RolloutContext
) -> tuple[dict[Rule, Offers], Counter[Rule]]:
    """Return the offers of each rule at the choices `steps`, and each rule's use count."""
    offers_by_rule: dict[Rule, Offers] = {}
    use_counts: Counter[Rule] = Counter()
    for step in steps:
        choice = context.replay_to_request(get_previous_checkpoint(step)).get_choice()
        if choice is None:
            continue
        tactical_move = context.tactical_bot.find_move(choice)
        for move in choice.moves:
            action, option = move[0], format_option_id(move)
            if is_pass(move, choice.moves):
                continue
            rule = get_cited_rule(context.system, action.rule)
            if option == get_chosen_option(step):
                use_counts[rule] += 1
            elif action.cost or choice.question.kind != "order":
                offers = offers_by_rule.setdefault(rule, Offers(step, option))
                label = action.label.format(me=choice.me, target=move[1], state=choice.state)
                offers.labels.append(label)
                offers.steps.add(step)
                offers.is_tactical |= move == tactical_move
    return offers_by_rule, use_counts


def has_effect(offers: Offers, context: RolloutContext) -> bool:
    assert offers.first_step.parent
    point = DecisionPoint.from_previous_step(offers.first_step.parent, context)
    return not point.has_no_effect(offers.first_option, point.sample_choice())


def format_frequency(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def format_offers(rule: Rule, offers: Offers, *, is_partial: bool) -> str:
    label, count = offers.labels[0], len(offers.steps)
    frequency = "at least " * is_partial + format_frequency(count)
    if len(set(offers.labels)) > 1:
        return f"You never chose an option like “{label}”, though you could {frequency}."
    use_text = f"used {label}" if label == rule.title else f"chose “{label}”"
    return f"You never {use_text}, though you could {frequency}."


def find_unoffered_rule(
    game: Game, actions: list[Action], used_rules: set[Rule]
) -> tuple[Rule, str] | None:
    """Return the rule of an unused action, preferably one that no event cites."""
    cited_rules = {event.rule for event in game.log}
    rules = [
        action.rule
        for action in actions
        if action.rule not in used_rules and (action.cost or " {target" in action.label)
    ]
    if not rules:
        return None
    rule = max(rules, key=lambda rule: (rule not in cited_rules, rule.origin == "book"))
    if rule in cited_rules:
        return rule, f"You never chose an option under the rule “{rule.title}”."
    return rule, f"The rule “{rule.title}” never came up."


def find_least_used_rule(
    game: Game, use_counts: Counter[Rule], *, is_partial: bool
) -> tuple[Rule | None, str]:
    """Return the rule with the lowest count in `use_counts`, or else the least cited rule."""
    if rules := [rule for rule in use_counts if rule not in KIT_RULES]:
        rule = min(rules, key=lambda rule: (use_counts[rule], rule.origin != "book"))
        frequency = format_frequency(use_counts[rule])
        scope = f" in your last {MAX_REPLAYED_CHOICES} choices" * is_partial
        return rule, f"Your least used rule{scope} was “{rule.title}”: you chose it {frequency}."
    citation_counts = Counter(event.rule for event in game.log)
    if not game.system.rules:
        return None, ""
    rule = min(game.system.rules, key=lambda rule: citation_counts[rule])
    return rule, f"No rule came up less often than “{rule.title}”."
