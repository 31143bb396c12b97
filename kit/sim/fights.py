"""Playing a range of a plan's fights, and the statistics that are recorded."""

from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from kit.bots.resolution import BotSpec, resolve_bot
from kit.catalog.discovery import get_system_type
from kit.engine import SIDES, Bot, Choice, Encounter, Model, Move, System
from kit.engine.bot_table import BotTable
from kit.engine.rng import FIGHTS_PER_BATCH, KeyedRng
from kit.engine.rules import get_cited_rule
from kit.play.carryover import carry_party_over
from kit.play.deadline import DeadlineCheck, add_deadline_check
from kit.sim.habits import Habit
from kit.sim.plans import Plan

WINNERS = ("foes", "party", "stalemate")
COLUMNS = (
    "fight", "leg", "winner", "rounds", "turns", "decisions", "party_standing", "foes_standing",
    "longest_wait", "reactions",
)  # fmt: skip
ANSWERED_MARKER = "an answer"  # in `used_options` once a bot function returns other than None
PYDANTIC_SLOTS = ("__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")


@dataclass(slots=True)
class FightStatistics:
    """Holds only integers, so that merged totals do not depend on the partition into chunks."""

    rows: array[int] = field(default_factory=lambda: array("i"))  # row-major, with COLUMNS
    winners: bytearray = field(default_factory=bytearray)  # per series, an index into WINNERS
    counts: Counter[tuple[Any, ...]] = field(default_factory=Counter)  # key[0] is the category
    used_options: set[tuple[str, str]] = field(default_factory=set)  # (side, a habit's option)

    def merge_from(self, other: FightStatistics) -> None:
        counts, used_options = self.counts + other.counts, self.used_options | other.used_options
        self.rows += other.rows  # no calls follow, so KeyboardInterrupt cannot split the update
        self.winners += other.winners
        self.counts, self.used_options = counts, used_options

    def get_column(self, name: str) -> array[int]:
        return self.rows[COLUMNS.index(name) :: len(COLUMNS)]

    def get_counts(self, category: str) -> dict[tuple[Any, ...], int]:
        """Return the counts in `category`, sorted, without the category in their keys."""
        return dict(
            sorted((key[1:], count) for key, count in self.counts.items() if key[0] == category)
        )


def play_fights(
    plan: Plan,
    fight_indexes: range,
    check_deadline: DeadlineCheck | None = None,
    create_table: Callable[..., BotTable] = BotTable,
) -> FightStatistics:
    system, statistics = plan.system_type(), FightStatistics()
    used_options = {side: set[str]() for side in SIDES}
    bots = {side: create_tracked_bot(system, plan.bots[side], used_options[side]) for side in SIDES}
    table = create_table(bots, system)
    first_encounter = optimize_attribute_access(plan.legs[0])
    first_roster = list(first_encounter.iter_characters())
    rngs = [
        KeyedRng(plan.get_leg_seed(index), fight_indexes.start) for index in range(len(plan.legs))
    ]
    for fight_index in fight_indexes:
        if fight_index % FIGHTS_PER_BATCH == 0:
            for rng in rngs:
                rng.select_batch(fight_index)
        encounter, roster, system_type = first_encounter, first_roster, plan.system_type
        for leg_number, rng in enumerate(rngs, 1):
            previous_decisions, previous_reactions = (
                table.decision_count,
                table.used_reaction_counts["party"],
            )
            # No state of the system or the table may depend on which fights share a chunk.
            system = table.system = system_type()
            for counter in table.last_asked.values():
                counter.value = 0
            state = system.create_state(encounter, roster)
            table.bind_fight(state, rng, fight_index, {})
            advance_fight = add_deadline_check(system.advance_fight, check_deadline)
            try:
                while state.stage != "over":
                    advance_fight(table, state)
            except Exception as error:
                error.add_note(f"Raised in round {state.round} of fight {fight_index}.")
                raise
            winner_index = WINNERS.index(state.winner)
            statistics.rows.extend((
                fight_index, leg_number, winner_index, state.round - encounter.round + 1,
                state.turns, table.decision_count - previous_decisions,
                len(state.standing["party"]), len(state.standing["foes"]), table.longest_wait,
                table.used_reaction_counts["party"] - previous_reactions,
            ))  # fmt: skip
            if leg_number == len(rngs) or state.winner != "party":
                break
            encounter = carry_party_over(system, state, plan.legs[leg_number])
            roster, system_type = list(encounter.iter_characters()), get_system_type(encounter)
        statistics.winners.append(winner_index)
    statistics.counts = collect_counts(table)
    statistics.used_options = {(side, option) for side in SIDES for option in used_options[side]}
    return statistics


def collect_counts(table: BotTable) -> Counter[tuple[Any, ...]]:
    """Flatten the counters of `table` into the form of `FightStatistics.counts`."""
    counts = Counter[tuple[Any, ...]]()
    counts.update({("fired", rule_id): count for rule_id, count in table.fired_counts.items()})
    counts.update({("unspent", *key): count for key, count in table.unspent_counts.items()})
    for side in SIDES:
        counts["openings", side] = table.offered_reaction_counts[side]
        counts["reactions", side] = table.used_reaction_counts[side]
    for (side, question), counters in table.action_counts.items():
        title = get_cited_rule(table.system, question.rule).title
        for action, counter in counters.items():
            counts["taken", side, title, action.id] += counter.value
    return +counts


def create_tracked_bot(system: System[Any, Any], spec: BotSpec, used_options: set[str]) -> Bot:
    """Return the bot for `spec`. A habit or a custom function records its use in `used_options`."""
    if isinstance(spec, Habit):
        return partial(spec.choose_move, used_options=used_options)
    if not callable(spec):
        return resolve_bot(system, spec)

    def choose_and_record(choice: Choice) -> Move | str | None:
        if (answer := spec(choice)) is not None:
            used_options.add(ANSWERED_MARKER)
        return answer

    return resolve_bot(system, choose_and_record)


def optimize_attribute_access(encounter: Encounter[Any, Any]) -> Encounter[Any, Any]:
    """Return a copy of `encounter` whose sheets and rulings use CPython's inline attribute values.

    pydantic assigns a model's `__dict__` as a whole, which makes attribute reads several times
    slower than on an instance of a new class whose attributes were set individually.
    """
    updates: dict[str, Any] = {
        side: tuple(map(_copy_with_inline_values, getattr(encounter, side))) for side in SIDES
    }
    updates["rulings"] = _copy_with_inline_values(encounter.rulings)
    return encounter.model_copy(update=updates)


def _copy_with_inline_values(model: Model) -> Model:
    model_type: Any = type(model)
    copy: Model = object.__new__(_create_subclass(model_type))
    for name in (*model_type.model_fields, *PYDANTIC_SLOTS):
        object.__setattr__(copy, name, getattr(model, name))
    return copy


@lru_cache(maxsize=64)
def _create_subclass(base: Any) -> Any:
    return type(base)(base.__name__, (base,), {"__module__": base.__module__})
