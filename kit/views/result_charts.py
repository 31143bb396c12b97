"""Charts of simulation results."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from markupsafe import Markup

from kit.imports import Axes
from kit.views.charts import COLOURS, SERIES_COLOURS, SERIES_DASHES, render_chart, render_legend
from kit.views.markup import EMPTY_MARKUP, html
from kit.views.results import ProbabilityEstimate, format_percent


def render_round_histogram(counts: Mapping[int, int], low: int, high: int) -> Markup:
    """Render the histogram of rounds per fight. `low` to `high` covers at least 90% of fights."""
    total = sum(counts.values())
    caption = (
        f"At least nine fights in ten last {low if low == high else f'{low} to {high}'} rounds."
    )

    def plot_axes(axes: Axes) -> None:
        axes.bar(list(counts), [100 * count / total for count in counts.values()], width=0.85)
        axes.set(xlabel="Rounds", xlim=(min(counts) - 1, max(counts) + 1))
        axes.locator_params(integer=True, nbins=6, steps=[1, 2, 5, 10])
        axes.yaxis.set_major_formatter("{x:.0f}%")

    return html(
        t"<div>{render_chart(plot_axes, caption, height=160)}"
        t'<p class="tk-quiet">{caption}</p></div>'
    )


def render_sweep_chart(
    name: str,
    wins: Mapping[tuple[Any, ...], Mapping[str, ProbabilityEstimate]],
    flips: Sequence[tuple[Any, Any]],
) -> Markup:
    """Render the party's win rate over a sweep: one line per variant, with `flips` shaded."""
    values, variants = [cell[0] for cell in wins], list(next(iter(wins.values())))
    if len(variants) > len(SERIES_COLOURS) or not values[1:]:
        return EMPTY_MARKUP
    is_integer_axis = all(type(value) is int for value in values)
    x_by_value = {value: value if is_integer_axis else index for index, value in enumerate(values)}
    values.sort(key=x_by_value.__getitem__)
    x_values = [x_by_value[value] for value in values]

    def plot_axes(axes: Axes) -> None:
        for index, variant in enumerate(variants):
            _plot_confidence_band(
                axes, x_values, [wins[value,][variant] for value in values], index
            )
        for low, high in flips:
            axes.axvspan(x_by_value[low], x_by_value[high], color=COLOURS["soft"], lw=0, zorder=0)
        axes.set(xlabel=name, ylabel="Party wins")
        if is_integer_axis:
            axes.locator_params("x", integer=True, nbins=7, steps=[1, 2, 5, 10])
        else:
            step = -(-len(values) // 5)
            axes.set_xticks(x_values[::step], [str(value)[:12] for value in values[::step]])

    chart = render_chart(
        plot_axes, f"The party’s wins by {name}. The table below has the figures.", height=210
    )
    return html(t"\n<div>{render_legend(variants) if variants[1:] else None}{chart}</div>")


def render_win_chance_chart(
    rounds: Sequence[int], chances: Sequence[ProbabilityEstimate], turning_points: Sequence[int]
) -> Markup:
    """Render the party's win probability over a game, numbering the `turning_points` indexes."""
    round_starts = [
        (next(indexes), number)
        for number, indexes in groupby(range(len(rounds)), rounds.__getitem__)
    ]

    def plot_axes(axes: Axes) -> None:
        _plot_confidence_band(axes, range(len(chances)), chances, 0)
        for number, index in enumerate(turning_points, 1):
            y_values = [100 * chance.value for chance in chances[index : index + 2]]
            axes.plot([index, index + 1], y_values, color=COLOURS["orange"], linewidth=4)
            axes.text(
                index + 0.5, 105, str(number), ha="center", color=COLOURS["orange"], weight="bold"
            )
        ticks = round_starts[:: -(-len(round_starts) // 10)]
        axes.set_xticks([index for index, _ in ticks], [str(number) for _, number in ticks])
        axes.set(xlabel="Round", ylabel="Party wins")

    first, last = (format_percent(chances[index].value, 0) for index in (0, -1))
    return render_chart(
        plot_axes, f"The party’s chance of winning went from {first} to {last}.", height=210
    )


def _plot_confidence_band(
    axes: Axes, x_values: Sequence[float], chances: Sequence[ProbabilityEstimate], series_index: int
) -> None:
    low, value, high = zip(
        *((100 * chance.low, 100 * chance.value, 100 * chance.high) for chance in chances),
        strict=True,
    )
    axes.fill_between(x_values, low, high, color=SERIES_COLOURS[series_index], alpha=0.18, lw=0)
    axes.plot(
        x_values,
        value,
        color=SERIES_COLOURS[series_index],
        dashes=SERIES_DASHES[series_index],
        linewidth=2,
    )
    axes.set(ylim=(-2, 102), yticks=[0, 25, 50, 75, 100])
    axes.yaxis.set_major_formatter("{x:.0f}%")
    axes.grid(visible=True, axis="y")
