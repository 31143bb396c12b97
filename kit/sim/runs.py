"""`simulate` and its result, `Run`."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from kit.bots.resolution import Bots
from kit.catalog.discovery import SystemType, define_game, load_system_type
from kit.engine import SIDES, Encounter, Rule, Side, require_match
from kit.engine.rules import index_rules_by_id
from kit.imports import DataFrame
from kit.play.carryover import carry_party_over
from kit.play.game import Game
from kit.sim.changes import get_declared_type
from kit.sim.estimates import Estimate, Spread, estimate_rate
from kit.sim.fights import COLUMNS, WINNERS
from kit.sim.jobs import Job
from kit.sim.option_sampling import resolve_option_ids
from kit.sim.plans import Plan, SeriesSource, build_plan, validate_integer
from kit.sim.progress import ProgressCallback
from kit.sim.relevance import UnusedItem, Usage, assess_changes
from kit.views import result_charts, results

STALEMATE_WARNING_RATE = 0.05
# The `bytes.translate` table from an index into WINNERS to the party's win flag.
WIN_FLAG_TABLE = bytes(index == WINNERS.index("party") for index in range(256))


class OptionUsage(NamedTuple):
    side: Side
    question: str  # the title of the question's rule
    option: str
    per_fight: float
    share: float  # the fraction of this side's answers to this question


class UnspentBudget(NamedTuple):
    side: Side
    budget: str
    mean: float  # the amount remaining at expiry
    share: float  # the fraction of expiries at which the amount was nonzero


class ReactionMeans(NamedTuple):
    """Mean counts per fight of reactions outside the character's own turn."""

    offered: float
    used: float


class Run(results.HtmlResult):
    """The result of `simulate`. In a series, rates are per series and other measures per fight.

    Options and reactions are counted only in decisions with more than one option.
    """

    def __init__(self, job: Job, plan_index: int = 0, reference_plan: Plan | None = None) -> None:
        self._plan, self._statistics = job.plans[plan_index], job.statistics[plan_index]
        self._job_warnings, self._requested_count = job.warnings, job.fight_count
        self.interrupted = job.interrupted
        self.title, self.seed, self.bots = self._plan.title, self._plan.seed, self._plan.bot_names
        self.encounter: Encounter[Any, Any] = self._plan.legs[0]
        self.fights = len(self._statistics.winners)
        self._usage = Usage(self._plan, self._statistics, self.fights)
        self._reference_plan = reference_plan
        self._row_count = len(self._statistics.rows) // len(COLUMNS)
        self.losses, self.wins, self.stalemates = (
            estimate_rate(self._statistics.winners.count(index), self.fights)
            for index in range(len(WINNERS))
        )
        self.win_rate = self.wins.value

    # Measures

    @cached_property
    def decisions(self) -> int:
        """The total number of decisions with more than one option, over both sides."""
        return sum(self._statistics.get_counts("taken").values())

    @cached_property
    def rounds(self) -> Spread:
        return Spread.from_samples(self._statistics.get_column("rounds"))

    @cached_property
    def turns(self) -> Spread:
        return Spread.from_samples(self._statistics.get_column("turns"))

    @cached_property
    def longest_wait(self) -> Spread:
        """Per fight, the maximum number of consecutive turns in which a party member was idle."""
        return Spread.from_samples(self._statistics.get_column("longest_wait"))

    @cached_property
    def options(self) -> list[OptionUsage]:
        counts, totals = self._statistics.get_counts("taken"), Counter[tuple[Side, str]]()
        for (side, question, _), count in counts.items():
            totals[side, question] += count
        usages = [
            OptionUsage(
                side, question, option, count / self._row_count, count / totals[side, question]
            )
            for (side, question, option), count in counts.items()
        ]
        usages.sort(key=lambda usage: (SIDES.index(usage.side), usage.question, -usage.share))
        return usages

    def taken(self, option: str, side: Side = "party") -> float:
        """Return the mean number of times per fight that `side` chooses `option`."""
        side = require_match(side, SIDES, "side")  # type: ignore[assignment]
        [option] = resolve_option_ids(self._plan.system_type(), self._plan.legs, [option])
        return sum(
            usage.per_fight
            for usage in self.options
            if (usage.side, usage.option) == (side, option)
        )

    @cached_property
    def unspent(self) -> list[UnspentBudget]:
        histograms: dict[tuple[Side, str], dict[int, int]] = {}
        for (side, budget, amount), count in self._statistics.get_counts("unspent").items():
            histograms.setdefault((side, budget), {})[amount] = count
        budgets = []
        for (side, budget), histogram in histograms.items():
            expiry_count = sum(histogram.values())
            mean = sum(amount * count for amount, count in histogram.items()) / expiry_count
            budgets.append(
                UnspentBudget(side, budget, mean, 1 - histogram.get(0, 0) / expiry_count)
            )
        return sorted(budgets, key=lambda entry: SIDES.index(entry.side))

    @cached_property
    def reactions(self) -> dict[Side, ReactionMeans]:
        counts, row_count = self._statistics.counts, self._row_count
        return {
            side: ReactionMeans(
                counts["openings", side] / row_count, counts["reactions", side] / row_count
            )
            for side in SIDES
        }

    @cached_property
    def fired(self) -> dict[str, float]:
        """The mean number of events per fight by rule id, in descending order."""
        counts = Counter({rule.id: 0 for rule in self._plan.rules})
        for (rule_id,), count in self._statistics.get_counts("fired").items():
            counts[rule_id] = count
        return {rule_id: count / self._row_count for rule_id, count in counts.most_common()}

    def measures(self) -> dict[str, float]:
        """Return the main means per fight, by name."""
        party_decisions = sum(usage.per_fight for usage in self.options if usage.side == "party")
        return {
            "rounds": self.rounds.mean,
            "turns": self.turns.mean,
            "party_decisions": party_decisions,
            "longest_wait": self.longest_wait.mean,
            "reactions_offered": self.reactions["party"].offered,
            "reactions_used": self.reactions["party"].used,
        }

    # Assumptions and warnings

    @property
    def house_rules(self) -> list[Rule]:
        return [rule for rule in self._plan.rules if rule.origin == "house"]

    @property
    def warnings(self) -> list[str]:
        """Messages about conditions that could make the result misleading."""
        return list(dict.fromkeys([*self._list_run_warnings(), *map(str, self._unused_items)]))

    @cached_property
    def _unused_items(self) -> list[UnusedItem]:
        """The content, and the changes from `_reference_plan`, that never came into play."""
        items = self._usage.list_unused_content()
        if self._reference_plan:
            reference = Usage(self._reference_plan, None, self.fights)
            items += assess_changes(self._usage, reference).unused_items
        return items

    def _list_run_warnings(self) -> list[str]:
        """Return the warnings that need no fight to be replayed."""
        messages = list(self._job_warnings)
        if self.interrupted:
            messages.append(
                f"It was interrupted, short of the {self._requested_count:,} fights asked for."
            )
        if self.stalemates.value > STALEMATE_WARNING_RATE:
            messages.append(
                f"Over {STALEMATE_WARNING_RATE:.0%} ended in a stalemate, "
                "which counts as not winning."
            )
        for side in SIDES:
            messages += map(str, self._usage.list_unused_habits(side))
        return messages

    # Individual fights

    def to_frame(self) -> DataFrame:
        """Return one row per fight. `reactions` counts the party's; a series adds `leg`."""
        import pandas as pd  # noqa: PLC0415

        columns = {name: self._statistics.get_column(name) for name in COLUMNS}
        frame = pd.DataFrame(columns, dtype="int32")
        frame["winner"] = pd.Categorical.from_codes(frame["winner"], pd.Index(WINNERS))
        return frame if self._plan.legs[1:] else frame.drop(columns="leg")

    def game(self, fight: int = 0, leg: int | None = None) -> Game:
        """Replay the zero-based `fight`. `leg` is one-based, and defaults to the last played."""
        plan, fight = self._plan, validate_integer(fight, "fight", 0, self.fights - 1)
        last_leg = (
            len(plan.legs) if leg is None else validate_integer(leg, "leg", 1, len(plan.legs))
        )
        encounter, bots = plan.legs[0], {str(side): bot for side, bot in plan.bots.items()}
        for leg_number in range(1, last_leg + 1):
            seed = plan.get_leg_seed(leg_number - 1)
            game = Game(encounter, seed=seed, fight=fight, bots=bots, system=plan.system_type)
            if leg_number == last_leg or (game.winner != "party" and leg is None):
                break
            if game.winner != "party":
                raise ValueError(f"Series {fight} ended with leg {leg_number}, before leg={leg}.")
            encounter = carry_party_over(game.system, game.state, plan.legs[leg_number])
        return game

    @property
    def _win_flags(self) -> bytearray:
        return self._statistics.winners.translate(WIN_FLAG_TABLE)

    # Rendering

    @property
    def _sample_text(self) -> str:
        unit = "series" if self._plan.legs[1:] else "fight" + "s" * (self.fights > 1)
        return f"{self.fights:,} {unit}, seed {self.seed}"

    def _get_assumptions(self, label: str = "") -> results.RunAssumptions:
        plan, rulings = self._plan, self.encounter.rulings
        return results.RunAssumptions(label, plan.system_type, self.bots, rulings, plan.numbers)

    def _list_outcomes(self) -> list[tuple[str, Estimate]]:
        return [
            ("Party wins", self.wins),
            ("Foes win", self.losses),
            ("Stalemate", self.stalemates),
        ]

    def __repr__(self) -> str:
        lines = [f"{self.title}: {self._sample_text}"]
        lines += [f"{name}: {estimate}" for name, estimate in self._list_outcomes()]
        suffix = " in each fight" if self._plan.legs[1:] else ""
        lines += [f"Rounds{suffix}: {self.rounds}", f"Longest wait in turns: {self.longest_wait}"]
        return results.format_result(lines, self.warnings, [self._get_assumptions()])

    def render_html(self) -> Markup:
        rules = index_rules_by_id(self._plan.rules)
        chart = result_charts.render_round_histogram(
            self.rounds.counts, self.rounds.low, self.rounds.high
        )
        sections = [
            results.render_interval_bars(self._list_outcomes(), ["blue", "orange", "edge"]),
            results.render_pace_summary(chart, self.measures()),
            results.render_option_usage(self.options),
            results.render_budget_usage(self.unspent, self.reactions),
            results.render_rule_frequencies(
                [(rules.get(id_, id_), mean) for id_, mean in self.fired.items()]
            ),
        ]
        assumptions = [self._get_assumptions()]
        return results.render_result(
            self.title, self._sample_text, self.warnings, sections, assumptions
        )


def simulate(
    source: SeriesSource,
    fights: int = 2000,
    *,
    seed: int = 1,
    bots: Bots = None,
    rulings: Mapping[str, Any] | None = None,
    numbers: Mapping[str, Any] | None = None,
    system: SystemType | None = None,
    series: int = 1,
    workers: int | None = None,
    progress: ProgressCallback | bool = True,
) -> Run:
    """Play the encounter `source` between bots, `fights` times.

    A side that `bots` omits uses the encounter's bot, or else the tactical bot. `numbers` sets
    parameters by name, such as {"Ash.health": 30, "foes.damage": "d6"}. A list of encounters, or
    `series=3`, plays a series with the party carried over. `workers` defaults to every core for a
    long run. After a KeyboardInterrupt, the result holds the completed fights.

    >>> run = simulate("alternating/reference", fights=1000)
    >>> 0.536 in run.wins
    True
    >>> run.game(7).winner == run.to_frame().winner[7]
    True
    """
    plan = build_plan(
        source, seed=seed, rulings=rulings, numbers=numbers, bots=bots, system=system, series=series
    )
    reference_plan = None
    with suppress(ValueError):  # `source` may be invalid without the changes
        if rulings or numbers or define_game(plan.system_type).variant_name:
            reference_plan = build_reference_plan(source, plan, series)
    return Run(Job([plan], fights, workers, progress), 0, reference_plan)


def build_reference_plan(source: SeriesSource, plan: Plan, series: int) -> Plan:
    """Return `plan` without its rulings and numbers, and under the registered system if valid."""
    try:
        system_type = load_system_type(plan.system_type.id)
        reference = build_plan(source, system=system_type, series=series)
    except ValueError:
        reference = build_plan(source, system=get_declared_type(plan), series=series)
    return replace(reference, bots=plan.bots, seed=plan.seed)
