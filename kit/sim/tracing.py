"""Replaying a plan's first fights on a table that records events and attribute reads."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

from kit.engine import SIDES, Bot, Character, Meter, Model, Move, Rule, Side, normalize_key
from kit.engine.bot_table import BotTable
from kit.engine.questions import Menu, Question, find_move, format_option_id
from kit.sim.fights import play_fights
from kit.sim.plans import Plan

CHUNK_BOUNDARIES = (0, 2, 16, 64, 128, 256, 512)  # of the fights that are replayed
MAX_TRACE_EVENTS = 100_000


class TraceLimitError(Exception):
    """A trace has reached MAX_TRACE_EVENTS."""


@dataclass(slots=True, eq=False)
class Trace:
    events: list[tuple[Any, ...]] = field(default_factory=list)
    used_ids: set[str] = field(default_factory=set)  # of rules, actions, targets and effects
    read_names: set[str] = field(default_factory=set)  # the watched attributes that were read
    table: TracingTable | None = None
    # Its choices replace the bots'. A trace that is its own script only records the menus' sizes.
    script: Trace | None = None

    def record_read(self, name: str) -> None:
        """Record a read by a round's rule steps, and not by the setup, a menu or a bot."""
        table = self.table
        if table and not table.is_asking and table.state.stage == "rounds":
            self.read_names.add(name)


class TracingTable(BotTable):
    def __init__(self, trace: Trace, bots: Mapping[Side, Bot], system: Any) -> None:
        super().__init__(bots, system)
        self.trace, self.is_asking = trace, False
        trace.table = None

    def bind_fight(self, state: Any, *args: Any) -> None:
        super().bind_fight(state, *args)
        self.trace.table = self
        meter_fields = {meter.field for meter in self.system.meters}
        for character in state.characters:  # a character may hold copies of its sheet's fields
            if names := set(getattr(character.sheet, "__watched__", ())) - meter_fields:
                watcher_type = create_watcher(type(character), names, self.trace.record_read)
                character.__class__ = watcher_type

    def record_event(self, id_: str, *details: object) -> None:
        if len(self.trace.events) >= MAX_TRACE_EVENTS:
            raise TraceLimitError
        self.trace.events.append((id_, *details))
        self.trace.used_ids.add(id_)
        for character in self.state.characters:
            self.trace.used_ids.update(character.effects)

    def ask(self, actor: Any, question: Question, menu: Menu[Any, Any]) -> Move:
        self.is_asking = True
        move, moves = super().ask(actor, question, menu), []
        if script := self.trace.script:
            moves = [other for other in menu(self.state, actor) if other[2] is None]
            index = len(self.trace.events)
            for event in script.events[index : index + 1]:
                move = find_move(moves, str(event[-1])) or move
        self.is_asking = False
        action, target, _ = move
        self.record_event(action.id, actor.name, len(moves), format_option_id(move))
        spending_ids = getattr(self.system, "spending_action_ids", ())
        if hasattr(target, "id") and action.id not in spending_ids:
            self.trace.used_ids |= {normalize_key(target.id), normalize_key(target)}
        return move

    def roll(self, actor: Any, dice: Any, rule: Rule, why: str = "") -> int:
        total = super().roll(actor, dice, rule, why)
        self.record_event(rule.id, actor.name, total)
        return total

    def change(
        self, character: Character, meter: Meter, by: int, rule: Rule, text: str, *args: object
    ) -> int:
        delta = super().change(character, meter, by, rule, text, *args)
        self.record_event(rule.id, character.name, meter.name, by, getattr(character, meter.field))
        return delta

    def tell(self, rule: Rule, text: str, *format_args: object) -> None:
        self.record_event(rule.id, text)

    def expire_budget(self, character: Character, budget: Meter) -> None:
        self.record_event("", character.name, budget.name, getattr(character, budget.field))
        super().expire_budget(character, budget)


def create_watcher(base: Any, names: Collection[str], record_read: Callable[[str], None]) -> Any:
    """Return a subclass of `base` that calls `record_read` whenever one of `names` is read."""

    def get_attribute(self: object, name: str) -> Any:
        if name in names:
            record_read(name)
        return object.__getattribute__(self, name)

    namespace = {"__module__": base.__module__, "__slots__": (), "__watched__": names}
    return type(base)(base.__name__, (base,), namespace | {"__getattribute__": get_attribute})


def watch_different_fields(plan: Plan, other: Plan, trace: Trace) -> Plan:
    """Return `plan`, recording reads of the rulings and sheet fields that differ in `other`."""

    def watch_model(model: Model, other_model: Model) -> Model:
        names = {name for name, value in model if value != getattr(other_model, name, None)}
        if not names:
            return model
        copy = model.model_copy()
        object.__setattr__(copy, "__class__", create_watcher(type(model), names, trace.record_read))
        return copy

    legs = []
    for leg, other_leg in zip(plan.legs, other.legs, strict=True):
        updates: dict[str, Any] = {
            side: tuple(
                map(watch_model, getattr(leg, side), getattr(other_leg, side), strict=False)
            )
            for side in SIDES
        }
        updates["rulings"] = watch_model(leg.rulings, other_leg.rulings)
        legs.append(leg.model_copy(update=updates))
    return replace(plan, legs=tuple(legs))


def iter_traced_chunks(plan: Plan, trace: Trace, fight_count: int) -> Iterator[int]:
    """Replay the first of `fight_count` fights into `trace`. Yield the count after each chunk.

    It stops at an error, since rule code may fail under a plan that was never requested.
    """
    for start, stop in pairwise(CHUNK_BOUNDARIES):
        if start >= fight_count:
            return
        fight_indexes = range(start, min(stop, fight_count))
        try:
            play_fights(plan, fight_indexes, create_table=partial(TracingTable, trace))
        except Exception:
            return
        yield fight_indexes.stop
