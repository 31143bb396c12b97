"""The result of an experiment as HTML, with buttons that open its notable fights."""

from markupsafe import Markup

from kit.imports import Axes
from kit.sim import Comparison, Run
from kit.views import results
from kit.views.charts import SERIES_DASHES, render_chart, render_legend
from kit.views.forms import render_input, render_panel, render_select
from kit.views.markup import html

BASELINE, MODIFIED = "As written", "Changed"


class ExperimentReport:
    """Renders `result` once, since the surrounding form is rendered again on every click."""

    def __init__(self, result: Run | Comparison, changes: list[str], notes: list[str]) -> None:
        self.result = result
        self.runs = result.runs if isinstance(result, Comparison) else {BASELINE: result}
        self.frames = {name: run.to_frame() for name, run in self.runs.items()}
        change_items = [t"<li>{label}</li>" for label in changes]
        summary = (
            t'<p class="tk-label">Changed</p><ul>{change_items}</ul>'
            if change_items
            else t"<p>Nothing changed.</p>"
        )
        self.rendered_html = html(
            t'<div class="tk-box tk-banner">{summary}'
            t"{[results.render_muted_text(note) for note in notes]}</div>"
            t"\n{result.render_html()}\n"
            t"{isinstance(result, Comparison) and self.render_details()}\n"
            t"{self.render_fight_picker()}"
        )

    def render_details(self) -> Markup:
        sections = [
            results.render_details(f"{name}, in full", run.render_html())
            for name, run in self.runs.items()
        ]
        return html(
            t'<div class="tk-box tk-result"><div><p class="tk-label">How long the fights last</p>'
            t"{render_legend(list(self.runs))}{self.render_length_chart()}</div>{sections}</div>"
        )

    def render_length_chart(self) -> Markup:
        distributions = [run.rounds for run in self.runs.values()]
        rounds = range(
            min(distribution.least for distribution in distributions),
            max(distribution.most for distribution in distributions) + 1,
        )

        def plot_lengths(axes: Axes) -> None:
            for run, dashes in zip(self.runs.values(), SERIES_DASHES, strict=False):
                percentages = [
                    100 * run.rounds.counts.get(round_count, 0) / run.fights
                    for round_count in rounds
                ]
                axes.plot(rounds, percentages, dashes=dashes, linewidth=2, marker="o", markersize=3)
            axes.set(xlabel="Rounds", ylabel="Fights", ylim=(0, None))
            axes.locator_params(integer=True, nbins=6, steps=[1, 2, 5, 10])
            axes.yaxis.set_major_formatter("{x:.0f}%")

        label = "; ".join(f"{name}: {run.rounds}" for name, run in self.runs.items())
        return render_chart(plot_lengths, f"Rounds in a fight. {label}.", height=170)

    def find_notable_fights(self) -> dict[str, int]:
        """Return the indexes of notable fights in the last variant, by button label."""
        *baseline_frames, last_frame = self.frames.values()
        won = last_frame["winner"] == "party"
        masks = {"A win": won, "A loss": last_frame["winner"] == "foes"}
        for baseline_frame in baseline_frames:
            won, baseline_won = won.align(baseline_frame["winner"] == "party", join="inner")
            masks = {
                "Won only when changed": won & ~baseline_won,
                "Lost only when changed": baseline_won & ~won,
            }
        fight_indexes = {label: int(mask.argmax()) for label, mask in masks.items() if mask.any()}
        return fight_indexes | {"The longest": int(last_frame["turns"].argmax())}

    def render_fight_picker(self) -> Markup:
        *_, last_name = names = {name: name for name in self.runs}
        buttons = [
            t'<button class="tk-button" data-do="open" data-value="{fight}">{label}</button>'
            for label, fight in self.find_notable_fights().items()
        ]
        max_index = min(run.fights for run in self.runs.values()) - 1
        input_attributes = html(t'type="number" min="0" max="{max_index}" value="0" required')
        return render_panel(
            "3. Open a fight",
            "It is replayed exactly as the bots played it.",
            t'<div class="tk-buttons">{buttons}</div><form class="tk-form" data-do="open">'
            t"{render_input(f'Fight, 0 to {max_index:,}', 'fight', input_attributes)}"
            t"{last_name == MODIFIED and render_select('Version', 'version', names, last_name)}"
            t'<button class="tk-button">Open</button></form>',
        )
