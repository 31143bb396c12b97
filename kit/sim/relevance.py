"""Whether the changes between two plans, and a plan's own content, came into play."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kit.engine import SIDES, Rule, Side, normalize_key
from kit.sim.changes import (
    CONTENT_NOUNS,
    Change,
    get_declared_type,
    get_list_noun,
    list_changes,
    revert_change,
)
from kit.sim.fights import ANSWERED_MARKER, FightStatistics
from kit.sim.habits import Habit
from kit.sim.plans import Plan
from kit.sim.tracing import Trace, create_watcher, iter_traced_chunks, watch_different_fields

MAX_EXAMINED_CHANGES = 24  # for each pair of plans
DESCRIPTIVE_KEYS = {"name", "kind", "text"}
CONTENT_ADVICE = {
    "ability": "No bot used it. Check that a character has it and can pay for it, "
    'or force it with a habit: kit.habit("{}").',
    "card": "No bot used it, except to pay or discard. Put it in a starting hand, "
    'or force it with a habit, such as kit.habit("play:{}").',
    "effect": "Nobody had it. Give it to a character at the start, or use what inflicts it.",
}
SITUATION_ADVICE = "Try an encounter or a habit in which it applies."


class UnusedItem(NamedTuple):
    """Something that never came into play."""

    subject: str  # such as "the ruling “healing_boxes”"
    advice: str
    scope: str = ""  # such as " in the first 512 fights"; empty for the whole run

    @property
    def clause(self) -> str:
        return f"{self.subject} never came into play{self.scope}"

    def __str__(self) -> str:
        return f"{self.clause[0].upper()}{self.clause[1:]}. {self.advice}"


@dataclass(slots=True)
class Relevance:
    """The changes of a plan. One that could not be examined is neither used nor unused."""

    change_count: int = 0
    used_count: int = 0
    unused_items: list[UnusedItem] = field(default_factory=list)  # at most one for each change

    @property
    def is_untested(self) -> bool:
        return 0 < self.change_count == len(self.unused_items)


class Usage:
    """What the fights of `plan` used. `statistics` is None if the plan was not simulated."""

    def __init__(self, plan: Plan, statistics: FightStatistics | None, fight_count: int) -> None:
        self.plan, self.statistics, self.fight_count = plan, statistics, fight_count
        self.trace, self.traced_count = Trace(), 0
        self._chunks: Iterator[int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(Usage(self.plan, self.statistics, self.fight_count))  # without the trace

    def is_counted(self, id_: str) -> bool:
        """Return whether any fight cited the rule or chose the action `id_`."""
        counts = self.statistics.counts if self.statistics else ()
        return any(key[0] in {"fired", "taken"} and key[-1] == id_ for key in counts)

    def is_used(self, id_: str) -> bool:
        """Return whether `id_` is counted or, in the first fights, a chosen card or an effect."""
        if self.is_counted(id_):
            return True
        self._chunks = self._chunks or iter_traced_chunks(self.plan, self.trace, self.fight_count)
        while id_ not in map(normalize_key, self.trace.used_ids):
            if (traced_count := next(self._chunks, None)) is None:
                return False
            self.traced_count = traced_count
        return True

    def has_same_fights(self, other: Usage) -> bool:
        """Return whether both plans were simulated, with equal winners, turns and event counts."""
        first, second = self.statistics, other.statistics
        return bool(
            first
            and second
            and first.winners == second.winners
            and first.get_column("turns") == second.get_column("turns")
            and first.get_counts("fired") == second.get_counts("fired")
        )

    def format_scope(self, traced_count: int) -> str:
        return f" in the first {traced_count:,} fights" * (traced_count < self.fight_count)

    def describe_content(self, noun: str, id_: str) -> UnusedItem:
        scope = "" if noun == "ability" else self.format_scope(self.traced_count)
        return UnusedItem(f"the {noun} “{id_}”", CONTENT_ADVICE[noun].format(id_), scope)

    def list_unused_content(self) -> list[UnusedItem]:
        """Return the encounter's own abilities and cards that somebody holds, but never used."""
        leg = self.plan.legs[0]
        held = {
            (noun, normalize_key(name))
            for model in (leg, *leg.party, *leg.foes)
            for key, names in model
            if isinstance(names, tuple) and (noun := get_list_noun(key))
            for name in names
        }
        abilities = getattr(leg, "abilities", {})
        held |= {("ability", key) for key, ability in abilities.items() if ability.common}
        avoided_ids = {
            normalize_key(option)
            for bot in self.plan.bots.values()
            if isinstance(bot, Habit)
            for link in bot.get_chain()
            for option in link.never
        }
        return [
            self.describe_content(noun, id_)
            for table, noun in CONTENT_NOUNS.items()
            for key, definition in getattr(leg, table, {}).items()
            if (noun, id_ := normalize_key(key)) in held
            and id_ not in avoided_ids
            and definition.model_fields_set - DESCRIPTIVE_KEYS  # a blank card has no use
            and not self.is_used(id_)
            and self.traced_count
        ]

    def list_unused_habits(self, side: Side) -> list[UnusedItem]:
        """Return the options of the habit of `side` that never applied, or its unused function."""
        bot = self.plan.bots[side]
        used_options = self.statistics.used_options if self.statistics else set()
        if isinstance(bot, Habit):
            advice = "No choice met its conditions. Loosen them, or try another encounter."
            return [
                UnusedItem(f"the habit “{option}”", advice, f" for the {side}")
                for link in bot.get_chain()
                for option in (*link.options, *link.never)
                if (side, option) not in used_options
            ]
        if callable(bot) and (side, ANSWERED_MARKER) not in used_options:
            advice = "It always returned None, so tactical played."
            return [UnusedItem(f"the bot for the {side}", advice)]
        return []


def assess_changes(usage: Usage, baseline: Usage) -> Relevance:
    """Return which changes of the plan of `usage`, relative to `baseline`, came into play."""
    changes = list_changes(usage.plan, baseline.plan)
    relevance = Relevance(len(changes))
    for change in changes[:MAX_EXAMINED_CHANGES]:
        result = examine_change(usage, baseline, change, is_only_change=len(changes) == 1)
        if isinstance(result, UnusedItem):
            relevance.unused_items.append(result)
        else:
            relevance.used_count += result
    return relevance


def examine_change(
    usage: Usage, baseline: Usage, change: Change, *, is_only_change: bool
) -> UnusedItem | bool:
    """Return what never came into play, or else whether `change` is known to have done so."""
    if change.kind == "structure":
        return True
    if change.kind == "bot":
        return find_unused_bot(usage, baseline, SIDES[SIDES.index(change.name)]) or True
    if item := find_unused_content(usage, baseline, change):
        return item
    has_same_fights = usage.has_same_fights(baseline)
    # A bot may weigh a ruling whose rule never applies, so compare those fights on equal choices.
    rule = find_ruling_rule(usage.plan, change)
    is_uncited = bool(rule and not usage.is_counted(rule.id) and not baseline.is_counted(rule.id))
    if is_only_change and baseline.statistics and not (has_same_fights or is_uncited):
        return True
    try:
        reverted = (
            baseline.plan if is_only_change else revert_change(usage.plan, baseline.plan, change)
        )
    except ValueError, LookupError:  # the other changes depend on this one
        return False
    for has_equal_choices in (False, True)[: 1 + is_uncited]:
        trace = Trace()
        trace.script = trace if has_equal_choices else None
        if (traced_count := count_equal_fights(usage, reverted, change, trace)) is not None:
            break
    if not traced_count:
        return traced_count is None
    if change.kind == "system":
        item = find_unused_variant(usage, reverted, trace)
    else:
        item = find_unused_value(usage, change, trace)
    if item and trace.script:
        item = item._replace(advice=f"It only changed the bots’ choices. {item.advice}")
    scope = "" if has_same_fights else usage.format_scope(traced_count)
    return item._replace(scope=scope) if item else True


def count_equal_fights(usage: Usage, reverted: Plan, change: Change, trace: Trace) -> int | None:
    """Trace the plan of `usage` into `trace`. Return the fight count, or None if any differs."""
    if change.kind == "system":
        names = list_added_methods(usage.plan, reverted)
        watcher_type = create_watcher(usage.plan.system_type, names, trace.read_names.add)
        plan = replace(usage.plan, system_type=watcher_type)
    else:
        plan = watch_different_fields(usage.plan, reverted, trace)
    reverted_trace, traced_count = Trace(script=trace.script), 0
    for fight_count, _ in zip(
        iter_traced_chunks(plan, trace, usage.fight_count),
        iter_traced_chunks(reverted, reverted_trace, usage.fight_count),
        strict=False,
    ):
        if trace.events != reverted_trace.events:
            return None
        traced_count = fight_count
    return traced_count


def find_ruling_rule(plan: Plan, change: Change) -> Rule | None:
    """Return the rule of the ruling that `change` sets, if it sets one."""
    settings = plan.legs[0].rulings.list_settings() if change.path[:1] == ("rulings",) else ()
    rule_ids = [setting.rule for setting in settings if setting.name == change.name]
    return next((rule for rule in plan.system_type.rules if rule.id in rule_ids), None)


def find_unused_bot(usage: Usage, baseline: Usage, side: Side) -> UnusedItem | None:
    """Return the first unused part of the bot of `side`, if its default made every choice."""
    bot, items = usage.plan.bots[side], usage.list_unused_habits(side)
    default_bot = bot.get_chain()[-1].otherwise if isinstance(bot, Habit) else "tactical"
    used_options = usage.statistics.used_options if usage.statistics else set()
    is_used = any(used_side == side for used_side, _ in used_options)
    return items[0] if items and not is_used and default_bot == baseline.plan.bots[side] else None


def find_unused_content(usage: Usage, baseline: Usage, change: Change) -> UnusedItem | None:
    """Return the content of `change`, or a variant's added options, if no bot used any of it."""
    if change.content:
        noun, id_ = change.content
        is_used = usage.is_used(id_) or baseline.is_used(id_) or not usage.traced_count
        return None if is_used else usage.describe_content(noun, id_)
    if change.kind == "system":
        known_ids = {action.id for action in get_declared_type(baseline.plan).actions}
        ids = sorted({action.id for action in get_declared_type(usage.plan).actions} - known_ids)
        if ids and not any(map(usage.is_used, ids)):
            advice = (
                f'No bot chose it. Offer it in a menu, and force it with kit.habit("{ids[0]}").'
            )
            return UnusedItem(f"the option “{'” or “'.join(ids)}” of {change.name}", advice)
    return None


def list_added_methods(plan: Plan, other: Plan) -> list[str]:
    """Return the methods of the classes that only one of the two plans' systems inherits from."""
    classes = set(get_declared_type(plan).__mro__) ^ set(get_declared_type(other).__mro__)
    return sorted({
        name
        for class_type in classes
        for name, member in vars(class_type).items()
        if callable(member) and not isinstance(member, type) and not name.startswith("__")
    })  # fmt: skip


def find_unused_variant(usage: Usage, reverted: Plan, trace: Trace) -> UnusedItem | None:
    """Judge a variant class whose traced fights equal those of `reverted`."""
    subject = f"the variant {get_declared_type(usage.plan).__name__}"
    rules = [
        rule for rule in usage.plan.system_type.rules if rule not in reverted.system_type.rules
    ]
    if any(usage.is_counted(rule.id) for rule in rules):
        return None
    if rules:
        titles = "” or “".join(rule.title for rule in rules)
        return UnusedItem(subject, f"No event cited its rule “{titles}”. {SITUATION_ADVICE}")
    if trace.read_names:
        return None
    if names := list_added_methods(usage.plan, reverted):
        advice = f"No fight called {' or '.join(names)}. Check the name against the base class."
        return UnusedItem(subject, f"{advice} {SITUATION_ADVICE}")
    return UnusedItem(subject, "It overrides no method, and changed no event.")


def find_unused_value(usage: Usage, change: Change, trace: Trace) -> UnusedItem | None:
    """Judge a changed value that altered no event of the traced fights."""
    if change.content:
        noun, id_ = change.content
        if change.path[0] in CONTENT_NOUNS:  # a value of content that was used
            return None
        subject = f"the {noun} “{id_}” in {change.name}"
        return UnusedItem(subject, CONTENT_ADVICE[noun].format(id_))
    if change.path[0] != "rulings":
        advice = f"No roll or meter depended on it. {SITUATION_ADVICE}"
        is_read = trace.read_names or change.path[0] == "meters"
        return None if is_read else UnusedItem(f"the number “{change.name}”", advice)
    rule = find_ruling_rule(usage.plan, change)
    if rule and not usage.is_counted(rule.id):
        cause = f"No event cited its rule, “{rule.title}”."
    elif not trace.read_names or (rule and rule.id not in trace.used_ids):
        cause = "No step of a round depended on it."
    else:
        return None
    return UnusedItem(f"the ruling “{change.name}”", f"{cause} {SITUATION_ADVICE}")
