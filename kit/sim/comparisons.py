"""`compare`: variants of an encounter, simulated with common random numbers."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from markupsafe import Markup

from kit.bots.resolution import normalize_bot_specs
from kit.engine import System, canonicalize_keys, require_match
from kit.engine.model import find_match
from kit.imports import DataFrame
from kit.play.encounters import merge_changes
from kit.sim.estimates import (
    INCONCLUSIVE_TEXT,
    Difference,
    estimate_paired_difference,
    find_contenders,
)
from kit.sim.jobs import Job
from kit.sim.plans import (
    PLAN_KEYWORDS,
    Plan,
    SeriesSource,
    build_plan,
    validate_integer,
    validate_mapping,
)
from kit.sim.progress import ProgressCallback
from kit.sim.relevance import Relevance, UnusedItem, assess_changes
from kit.sim.runs import Run
from kit.views import results

VARIANT_KEYS = ("rulings", "numbers", "bots", "system", "encounter", "series")
MAX_VARIANTS = 20
MAX_NAMES_PER_WARNING = 3


class Comparison(results.HtmlResult):
    """The result of `compare`. `comparison[name]` is the `Run` of that variant."""

    def __init__(self, runs: dict[str, Run]) -> None:
        self.runs = runs
        self.baseline = next(iter(runs))
        self.differences = {name: self.difference(name) for name in list(runs)[1:]}
        self.contenders = find_contenders({name: run._win_flags for name, run in runs.items()})
        self.best = None if self.contenders[1:] else self.contenders[0]
        self.interrupted = runs[self.baseline].interrupted

    def __getitem__(self, name: str) -> Run:
        return self.runs[require_match(name, self.runs, "variant")]

    def difference(self, name: str | None = None, against: str | None = None) -> Difference:
        """Return the party's win rate in variant `name` minus that in variant `against`.

        They default to the second and the first variant.
        """
        first_name, second_name, *_ = self.runs
        run, baseline_run = self[name or second_name], self[against or first_name]
        return estimate_paired_difference(run._win_flags, baseline_run._win_flags)

    @cached_property
    def _relevances(self) -> dict[str, Relevance]:
        """Which changes of each variant, relative to the baseline, came into play."""
        baseline = self.runs[self.baseline]._usage
        return {name: assess_changes(self.runs[name]._usage, baseline) for name in self.differences}

    @property
    def verdict(self) -> str:
        """A summary, which names each variant whose changes never came into play."""
        sentences = [
            f"“{name}” was not tested: {format_clauses(relevance.unused_items)}."
            for name, relevance in self._relevances.items()
            if relevance.is_untested
        ]
        if self.best or len(sentences) < len(self._relevances):
            sentences.insert(0, self._format_ranking())
        return " ".join(sentences)

    def _format_ranking(self) -> str:
        if self.best:
            return f"The party wins most with “{self.best}”."
        if not has_same_winners(self.runs.values()):
            *names, last_name = (f"“{name}”" for name in self.contenders)
            return f"It is {INCONCLUSIVE_TEXT} between {', '.join(names)} and {last_name}."
        result = f"fight had the same winner, so it is {INCONCLUSIVE_TEXT}."
        if not any(relevance.change_count for relevance in self._relevances.values()):
            return "No difference: the variants have the same rules, numbers and bots."
        if names := [f"“{name}”" for name, item in self._relevances.items() if item.used_count]:
            return f"{' and '.join(names)} came into play, but every {result}"
        return f"Every {result}"

    @property
    def warnings(self) -> list[str]:
        warnings_by_name = {name: run.warnings for name, run in self.runs.items()}
        for name, relevance in self._relevances.items():
            warnings_by_name[name] += map(str, relevance.unused_items)
        return merge_warnings(warnings_by_name)

    def to_frame(self) -> DataFrame:
        """Return one row per variant, including its difference from the baseline."""
        import pandas as pd  # noqa: PLC0415

        return pd.DataFrame(self._build_rows()).set_index("variant")

    def _build_rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, run in self.runs.items():
            difference = self.differences.get(name, Difference(0.0, 0.0, 0.0))
            rows.append({
                "variant": name, **build_summary_row(run), "difference": difference.value,
                "difference_low": difference.low, "difference_high": difference.high,
            })  # fmt: skip
        return rows

    def _format_differences(self) -> dict[str, str]:
        return {
            name: f"{difference} against “{self.baseline}”"
            + ("" if difference.clear else f": {INCONCLUSIVE_TEXT}")
            for name, difference in self.differences.items()
        }

    def _list_assumptions(self) -> list[results.RunAssumptions]:
        return [run._get_assumptions(name) for name, run in self.runs.items()]

    def _format_heading(self) -> tuple[str, str]:
        """Return the title and the subtitle."""
        title = ", ".join(dict.fromkeys(run.title for run in self.runs.values()))
        smallest_run = min(self.runs.values(), key=lambda run: run.fights)
        return title, f"{smallest_run._sample_text}, the same dice for each variant"

    def __repr__(self) -> str:
        lines = [": ".join(self._format_heading()), self.verdict]
        differences = self._format_differences()
        for name, run in self.runs.items():
            suffix = f"; {differences[name]}" if name in differences else ""
            lines.append(f"{name}: the party wins {run.wins}{suffix}")
        return results.format_result(lines, self.warnings, self._list_assumptions())

    def render_html(self) -> Markup:
        win_rates = [(name, run.wins) for name, run in self.runs.items()]
        colors = ["green" if name == self.best else "blue" for name in self.runs]
        sections = [
            results.render_verdict(self.verdict),
            results.render_interval_bars(
                win_rates, colors, "The party wins", self._format_differences()
            ),
            results.render_measure_comparison(
                {name: run.measures() for name, run in self.runs.items()}
            ),
        ]
        title, subtitle = self._format_heading()
        return results.render_result(
            title, subtitle, self.warnings, sections, self._list_assumptions()
        )


def has_same_winners(runs: Iterable[Run]) -> bool:
    return len({bytes(run._statistics.winners) for run in runs}) == 1


def format_clauses(items: Iterable[UnusedItem]) -> str:
    return ", and ".join(dict.fromkeys(item.clause for item in items))


def build_summary_row(run: Run) -> dict[str, Any]:
    win_rate = {"win_rate": run.win_rate, "low": run.wins.low, "high": run.wins.high}
    return {"fights": run.fights, **win_rate, "stalemates": run.stalemates.value, **run.measures()}


def merge_warnings(warnings_by_name: Mapping[str, list[str]]) -> list[str]:
    """Deduplicate the warnings. Prefix each with its results' names, unless all results have it."""
    merged = []
    for warning in dict.fromkeys(text for texts in warnings_by_name.values() for text in texts):
        names = [name for name, texts in warnings_by_name.items() if warning in texts]
        prefix = "; ".join(names[:MAX_NAMES_PER_WARNING])
        if omitted_count := len(names[MAX_NAMES_PER_WARNING:]):
            prefix += f" and {omitted_count} more"
        merged.append(warning if len(names) == len(warnings_by_name) else f"{prefix}: {warning}")
    return merged


def build_variant_plans(
    source: SeriesSource,
    variants: Mapping[str, Any],
    shared_settings: dict[str, Any],
    swept_names: Iterable[str] = (),
) -> dict[str, Plan]:
    """Return each variant's plan, in which its own settings override `shared_settings`.

    Raises ValueError if a variant sets one of `swept_names`.
    """
    if not isinstance(variants, Mapping):
        raise ValueError(
            'variants must be a dict, such as {"Default": {}, "Random": {"bots": "random"}}, '
            f"not {variants!r:.60}."
        )
    validate_integer(len(variants), "The number of variants", 2, MAX_VARIANTS)
    shared_rulings = validate_mapping(shared_settings.get("rulings"), "rulings")
    shared_numbers = validate_mapping(shared_settings.get("numbers"), "numbers")
    shared_bots, plans = normalize_bot_specs(shared_settings.get("bots")), {}
    for name, variant in variants.items():
        try:
            settings = canonicalize_keys(normalize_variant(variant), VARIANT_KEYS, "key")
            rulings = validate_mapping(settings.get("rulings"), "rulings")
            numbers = validate_mapping(settings.get("numbers"), "numbers")
            if conflicts := [key for key in rulings | numbers if find_match(key, swept_names)]:
                raise ValueError(f"{conflicts[0]!r} is set by both the variant and the sweep.")
            # A shared number can name a ruling, and must not override the variant's ruling.
            inherited_numbers = {
                key: value for key, value in shared_numbers.items() if not find_match(key, rulings)
            }
            settings["rulings"] = merge_changes(shared_rulings, rulings)
            settings["numbers"] = merge_changes(inherited_numbers, numbers)
            settings["bots"] = shared_bots | normalize_bot_specs(settings.get("bots"))
            variant_source = settings.pop("encounter", source)
            plans[str(name)] = build_plan(variant_source, **shared_settings | settings)
        except ValueError as error:
            raise type(error)(f"{name}: {error}") from None
    return plans


def normalize_variant(variant: Any) -> dict[str, Any]:
    """Return `variant` as a dict, expanding a bare system class, party bot or encounter."""
    if variant is None or isinstance(variant, Mapping):
        return dict(variant or {})
    if isinstance(variant, type) and issubclass(variant, System):
        return {"system": variant}
    if callable(variant) or (isinstance(variant, str) and not set(variant) & set("/.")):
        return {"bots": {"party": variant}}
    return {"encounter": variant}


def compare(
    source: SeriesSource,
    variants: Mapping[str, Any],
    fights: int = 2000,
    *,
    workers: int | None = None,
    progress: ProgressCallback | bool = True,
    **shared_settings: Any,
) -> Comparison:
    """Simulate the named `variants` with common random numbers, using the first as the baseline.

    A variant is a dict with any of `rulings`, `numbers`, `bots`, `system`, `encounter` and
    `series`, or a bare system subclass, encounter or party bot. `shared_settings` are arguments
    of `simulate`, such as `seed` and `bots`, and are the defaults of every variant.

    >>> second = {"rulings": {"first": "foes"}}
    >>> compare("alternating/duel", {"First": {}, "Second": second}, fights=500).best
    'First'
    """
    plans = build_variant_plans(
        source, variants, canonicalize_keys(shared_settings, PLAN_KEYWORDS, "argument")
    )
    job = Job(list(plans.values()), fights, workers, progress)
    return Comparison({name: Run(job, plan_index) for plan_index, name in enumerate(plans)})
