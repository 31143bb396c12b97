"""`sweep`: a grid over one or two parameters, and the intervals in which the answer changes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise, product
from math import prod
from typing import Any, NamedTuple

from markupsafe import Markup

from kit.engine import canonicalize_keys
from kit.imports import DataFrame
from kit.play.encounters import merge_changes
from kit.sim.comparisons import (
    Comparison,
    build_summary_row,
    build_variant_plans,
    has_same_winners,
    merge_warnings,
)
from kit.sim.estimates import INCONCLUSIVE_TEXT
from kit.sim.jobs import Job, validate_fight_count
from kit.sim.plans import (
    MAX_LEGS,
    PLAN_KEYWORDS,
    SeriesSource,
    build_plan,
    validate_integer,
    validate_mapping,
)
from kit.sim.progress import ProgressCallback
from kit.sim.relevance import Relevance, UnusedItem, assess_changes
from kit.sim.runs import Run
from kit.views import result_charts, results

type Cell = tuple[Any, ...]  # one value per axis

MAX_CELLS = 400
MAJORITY_ANSWER, MINORITY_ANSWER = "party wins most", "party wins under half"


class Flip(NamedTuple):
    """A change of answer between two values of `number`. Any values between are inconclusive."""

    number: str
    between: tuple[Any, Any]
    before: str
    after: str
    fixed_values: dict[str, Any]  # the value on the other axis, by its name

    def __str__(self) -> str:
        suffix = "".join(f", with {name} at {value}" for name, value in self.fixed_values.items())
        return (
            f"Between {self.number} {self.between[0]} and {self.between[1]}{suffix}, the answer "
            f"flips from “{self.before}” to “{self.after}”."
        )


class Sweep(results.HtmlResult):
    """The result of `sweep`. `sweep[3]` or `sweep[3, 10]` is that cell's Run or Comparison."""

    def __init__(self, axes: dict[str, list[Any]], cells: dict[Cell, Run | Comparison]) -> None:
        self.axes, self.cells = axes, cells
        self.answers = {cell: classify_result(result) for cell, result in cells.items()}
        self.flips = [flip for index in range(len(axes)) for flip in self._iter_flips(index)]
        self._first_result = next(iter(cells.values()))
        self.interrupted = self._first_result.interrupted

    def __getitem__(self, cell: Any) -> Run | Comparison:
        if (key := cell if isinstance(cell, tuple) else (cell,)) not in self.cells:
            raise KeyError(f"The sweep has no cell {cell!r}. Its axes are {self.axes}.")
        return self.cells[key]

    def _format_cell(self, cell: Cell) -> str:
        return ", ".join(f"{name} {value}" for name, value in zip(self.axes, cell, strict=True))

    def _iter_flips(self, axis_index: int) -> Iterator[Flip]:
        other_names = list(self.axes)
        axis_name = other_names.pop(axis_index)
        slices: dict[Cell, list[tuple[Any, str]]] = {}
        for cell, answer in self.answers.items():
            if answer:
                other_values = cell[:axis_index] + cell[axis_index + 1 :]
                slices.setdefault(other_values, []).append((cell[axis_index], answer))
        for other_values, points in slices.items():
            fixed_values = dict(zip(other_names, other_values, strict=True))
            for (low, before), (high, after) in pairwise(points):
                if before != after:
                    yield Flip(axis_name, (low, high), before, after, fixed_values)

    def _list_run_slices(self, axis_index: int) -> list[list[Run]]:
        """Group the runs that differ only in their value on the axis `axis_index`."""
        slices: dict[Cell, list[Run]] = {}
        for cell, result in self.cells.items():
            for name, run in get_runs(result).items():
                key = (name, *cell[:axis_index], *cell[axis_index + 1 :])
                slices.setdefault(key, []).append(run)
        return list(slices.values())

    @cached_property
    def _axis_relevances(self) -> dict[str, Relevance]:
        """Whether each axis came into play. An axis with one value has no change."""
        return {
            name: assess_pairs(
                [(run, runs[0]) for runs in self._list_run_slices(index) for run in runs[1:]]
            )
            for index, name in enumerate(self.axes)
        }

    @cached_property
    def _unused_items(self) -> list[UnusedItem]:
        """The axes, variants' changes and content that never came into play."""
        items = [
            relevance.unused_items[0]
            for relevance in self._axis_relevances.values()
            if relevance.is_untested
        ]
        runs_by_cell = [get_runs(result) for result in self.cells.values()]
        baseline, *names = runs_by_cell[0]
        for name in names:
            pairs = [(runs[name], runs[baseline]) for runs in runs_by_cell]
            items += assess_pairs(pairs).unused_items
        first_run, last_run = runs_by_cell[0][baseline], runs_by_cell[-1][baseline]
        unused_content = [
            item for item in first_run._unused_items if item in last_run._unused_items
        ]
        return list(dict.fromkeys(items + unused_content))

    @property
    def verdict(self) -> str:
        """A summary of the first flips, or else of the answer, and of any axis with no effect."""
        sentences, untested_count = [], 0
        for index, (name, relevance) in enumerate(self._axis_relevances.items()):
            if relevance.is_untested:
                sentences.append(f"“{name}” never came into play, so its values were not tested.")
                untested_count += 1
            elif relevance.used_count and all(map(has_same_winners, self._list_run_slices(index))):
                sentences.append(f"“{name}” came into play, but changed no fight’s winner.")
        if untested_count < len(self.axes):
            sentences.insert(0, self._format_flips())
        return " ".join(sentences)

    def _format_flips(self) -> str:
        if self.flips:
            sentences = [str(flip) for flip in self.flips[: 3 if len(self.axes) == 1 else 1]]
            if omitted_count := len(self.flips) - len(sentences):
                suffix = "s" * (omitted_count > 1)
                sentences.append(f"It flips in {omitted_count} more place{suffix}.")
            return " ".join(sentences)
        answers = sorted({answer for answer in self.answers.values() if answer})
        if not answers:
            return f"It is {INCONCLUSIVE_TEXT} throughout."
        scope = "throughout" if all(self.answers.values()) else "wherever it can be called"
        return f"No flip found: the answer is “{'” or “'.join(answers)}” {scope}."

    @property
    def warnings(self) -> list[str]:
        warnings_by_cell = {
            self._format_cell(cell): merge_warnings(
                {name: run._list_run_warnings() for name, run in get_runs(result).items()}
            )
            for cell, result in self.cells.items()
        }
        warnings = merge_warnings(warnings_by_cell)
        return warnings + [
            text
            for text in map(str, self._unused_items)
            if not any(warning.endswith(text) for warning in warnings)
        ]

    def to_frame(self) -> DataFrame:
        """Return one row per cell, or per variant in each cell."""
        import pandas as pd  # noqa: PLC0415

        return pd.DataFrame(
            dict(zip(self.axes, cell, strict=True)) | row | {"answer": self.answers[cell]}
            for cell, result in self.cells.items()
            for row in (
                result._build_rows()
                if isinstance(result, Comparison)
                else [build_summary_row(result)]
            )
        )

    def _list_assumptions(self) -> list[results.RunAssumptions]:
        return [
            run._get_assumptions(name)._replace(swept=tuple(self.axes))
            for name, run in get_runs(self._first_result).items()
        ]

    def _format_heading(self) -> tuple[str, str]:
        """Return the title and the subtitle."""
        runs = [run for result in self.cells.values() for run in get_runs(result).values()]
        smallest_run = min(runs, key=lambda run: run.fights)
        title = f"{smallest_run.title}, by {' and '.join(self.axes)}"
        return title, f"{smallest_run._sample_text}, at each value"

    def __repr__(self) -> str:
        lines = [": ".join(self._format_heading()), self.verdict]
        for cell, result in self.cells.items():
            win_rates = [f"{name} {run.wins}".strip() for name, run in get_runs(result).items()]
            answer = self.answers[cell] or INCONCLUSIVE_TEXT
            lines.append(f"{self._format_cell(cell)}: {'; '.join(win_rates)}: {answer}")
        return results.format_result(lines, self.warnings, self._list_assumptions())

    def render_html(self) -> Markup:
        win_rates = {
            cell: {name: run.wins for name, run in get_runs(result).items()}
            for cell, result in self.cells.items()
        }
        possible_answers = [MAJORITY_ANSWER, MINORITY_ANSWER]
        if isinstance(self._first_result, Comparison):
            possible_answers = list(self._first_result.runs)
        sections = [results.render_verdict(self.verdict)]
        if len(self.axes) == 1:
            flip_intervals = [flip.between for flip in self.flips]
            sections.append(
                result_charts.render_sweep_chart(next(iter(self.axes)), win_rates, flip_intervals)
            )
        sections.append(
            results.render_sweep_grid(self.axes, win_rates, self.answers, possible_answers)
        )
        title, subtitle = self._format_heading()
        return results.render_result(
            title, subtitle, self.warnings, sections, self._list_assumptions()
        )


def get_runs(result: Run | Comparison) -> dict[str, Run]:
    """Return the runs by variant name. A single Run has the name ""."""
    return result.runs if isinstance(result, Comparison) else {"": result}


def assess_pairs(pairs: list[tuple[Run, Run]]) -> Relevance:
    """Assess the first, the last and the first unequal pair, and return the most used result."""
    usages = [(run._usage, baseline._usage) for run, baseline in pairs]
    unequal_usages = [pair for pair in usages if not pair[0].has_same_fights(pair[1])]
    relevances = []
    for pair in dict.fromkeys(unequal_usages[:1] + usages[-1:] + usages[:1]):
        relevances.append(assess_changes(*pair))
        if relevances[-1].used_count and not relevances[-1].unused_items:
            break
    changed = [relevance for relevance in relevances if relevance.change_count]
    return min(changed, key=lambda relevance: len(relevance.unused_items), default=Relevance())


def classify_result(result: Run | Comparison) -> str | None:
    """Return the best variant, or whether a run's win rate exceeds 0.5. None if inconclusive."""
    if isinstance(result, Comparison):
        return result.best
    if 0.5 in result.wins:
        return None
    return MAJORITY_ANSWER if result.win_rate > 0.5 else MINORITY_ANSWER


def build_axes(over: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    """Validate `over`. Return each parameter's distinct values, sorted if they are numeric."""
    if not isinstance(over, Mapping) or not 1 <= len(over) <= 2:
        raise ValueError(
            'over must be a dict of one or two parameters, such as {"foes.health": [10, 20, 30]}.'
        )
    axes = {}
    for name, iterable in over.items():
        if isinstance(iterable, str) or not isinstance(iterable, Iterable):
            raise ValueError(f"over[{name!r}] must be a list or a range, not {iterable!r:.60}.")
        values = list(islice(iterable, MAX_CELLS + 1))
        if not values:
            raise ValueError(f"over[{name!r}] is empty.")
        # `item` converts a numpy scalar to a builtin.
        values = [value.item() if hasattr(value, "item") else value for value in values]
        axes[name] = list(dict.fromkeys(values))
        # A flip lies between adjacent values, so numbers and numeric strings are sorted.
        with suppress(TypeError, ValueError):
            axes[name] = sorted(axes[name], key=float)
    if prod(map(len, axes.values())) > MAX_CELLS:
        raise ValueError(f"A sweep has at most {MAX_CELLS} values, or pairs of values.")
    return axes


def sweep(
    source: SeriesSource,
    over: Mapping[str, Iterable[Any]],
    fights: int = 1000,
    *,
    variants: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: ProgressCallback | bool = True,
    **shared_settings: Any,
) -> Sweep:
    """Vary one or two parameters with common random numbers, and find where the answer changes.

    `over` maps a ruling, or a name such as "Ash.health" or "foes.armor", to its values. The
    answer is whether the party's win rate exceeds 0.5 or, with `variants` as for `compare`, which
    variant is best. The other arguments are those of `simulate`.

    >>> sweep("alternating/duel", {"Birch.health": [10, 15, 30]}, fights=300).flips[0].between
    (15, 30)
    """
    axes, shared_settings = (
        build_axes(over),
        canonicalize_keys(shared_settings, PLAN_KEYWORDS, "argument"),
    )
    cells = list(product(*axes.values()))
    shared_numbers = validate_mapping(shared_settings.get("numbers"), "numbers")
    leg_count = validate_integer(shared_settings.get("series", 1), "series", 1, MAX_LEGS)
    validate_fight_count(fights, len(cells) * (len(variants) if variants else 1) * leg_count)
    plans_by_cell = {}
    for cell in cells:
        numbers = merge_changes(shared_numbers, dict(zip(axes, cell, strict=True)))
        settings: dict[str, Any] = shared_settings | {"numbers": numbers}
        if variants:
            plans_by_cell[cell] = build_variant_plans(source, variants, settings, axes)
        else:
            plans_by_cell[cell] = {"": build_plan(source, **settings)}
    all_plans = [plan for plans in plans_by_cell.values() for plan in plans.values()]
    job = Job(all_plans, fights, workers, progress)
    all_runs = (Run(job, plan_index) for plan_index in range(len(all_plans)))
    results_by_cell: dict[Cell, Run | Comparison] = {}
    for cell, plans in plans_by_cell.items():
        runs = {name: next(all_runs) for name in plans}
        results_by_cell[cell] = Comparison(runs) if variants else runs[""]
    return Sweep(axes, results_by_cell)
