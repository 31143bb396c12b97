"""Charts of a fight’s meters over its rounds."""

from collections.abc import Sequence
from functools import partial
from itertools import batched, groupby

from markupsafe import Markup

from kit.engine import SIDES, Side
from kit.engine.position import CharacterSnapshot, Event
from kit.imports import Axes
from kit.views.charts import COLOURS, SERIES_COLOURS, SERIES_DASHES, render_chart, render_legend
from kit.views.markup import html

type Trace = list[tuple[float, int]]  # (time in rounds, new value)


def build_meter_traces(log: Sequence[Event]) -> dict[tuple[str, Side], dict[str, Trace]]:
    """Return the trace of each non-budget meter that changed, by (meter, side) and character.

    Time is in rounds: round 3 spans 2.5 to 3.5.
    """
    all_traces: dict[tuple[str, Side], dict[str, Trace]] = {}
    previous_panels: dict[int, CharacterSnapshot] = {}
    names = [panel.name for panel in log[-1].board.panels]  # after any rename
    for round_number, group in groupby(log, lambda event: event.board.round):
        events = list(group)
        for event_index, event in enumerate(events):
            for index, (name, panel) in enumerate(zip(names, event.board.panels, strict=False)):
                if previous_panels.get(index) is panel:
                    continue
                previous_panels[index] = panel
                for gauge in panel.gauges:
                    trace = all_traces.setdefault((gauge.name, panel.side), {}).setdefault(name, [])
                    if not gauge.budget and (not trace or trace[-1][1] != gauge.value):
                        trace.append((round_number - 0.5 + event_index / len(events), gauge.value))
    changed_traces = {
        (meter, side): {
            character: points
            for character, points in all_traces.get((meter, side), {}).items()
            if points[1:]
        }
        for meter, _ in all_traces
        for side in SIDES
    }
    return {key: lines for key, lines in changed_traces.items() if lines}


def render_meter_charts(log: Sequence[Event]) -> list[Markup]:
    """Render a chart for each meter and side, split when there are more traces than colours."""
    rounds = log[0].board.round, log[-1].board.round
    traces_by_meter, charts = build_meter_traces(log), []
    for (meter, side), lines in traces_by_meter.items():
        both_sides = [
            trace
            for any_side in SIDES
            for trace in traces_by_meter.get((meter, any_side), {}).values()
        ]
        max_value = max(value for trace in both_sides for _, value in trace)
        for names in batched(lines, len(SERIES_COLOURS), strict=False):
            batch_traces = [lines[name] for name in names]
            descriptions = [
                f"{name} from {lines[name][0][1]} to {lines[name][-1][1]}" for name in names
            ]
            chart = render_chart(
                partial(_plot_traces, batch_traces, rounds, max_value),
                f"{meter}: {', '.join(descriptions)}",
            )
            charts.append(
                html(
                    t'\n<figure class="tk-box"><figcaption class="tk-top"><b>{meter}</b> <span '
                    t'class="tk-label">{side}</span></figcaption>{render_legend(names)}{chart}</figure>'
                )
            )
    return charts


def _plot_traces(lines: list[Trace], rounds: tuple[int, int], max_value: int, axes: Axes) -> None:
    from matplotlib.ticker import MaxNLocator  # noqa: PLC0415 - slow to import

    first, last = rounds
    for index, trace in enumerate(lines):
        offset = max_value * 0.016 * ((len(lines) - 1) / 2 - index)  # separates equal values
        times, values = zip(*trace, (last + 0.5, trace[-1][1]), strict=True)
        heights = [value + offset for value in values]
        axes.step(times, heights, where="post", linewidth=2, dashes=SERIES_DASHES[index])
    axes.set(
        xlabel="Round", xlim=(first - 0.5, last + 0.5), ylim=(-0.07 * max_value, 1.07 * max_value)
    )
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(length=0, pad=5)
    axes.spines[:].set_visible(False)
    axes.grid(axis="y")
    for round_number in range(first, last + 1, 2) if last - first < 30 else ():
        axes.axvspan(
            round_number - 0.5, round_number + 0.5, color=COLOURS["soft"], alpha=0.5, lw=0, zorder=0
        )
