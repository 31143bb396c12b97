"""Simulation results as HTML and text. These are pure functions of plain data."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from markupsafe import Markup

from kit.catalog.discovery import (
    define_game,
)
from kit.engine import Rule, Rulings, Side, System
from kit.engine.model import find_match
from kit.views.markup import EMPTY_MARKUP, frame, html, styled
from kit.views.rules import render_rule_chip

MEASURE_LABELS = {
    "rounds": "Rounds",
    "turns": "Turns",
    "party_decisions": "Party decisions",
    "longest_wait": "Longest wait, in turns",
    "reactions_offered": "Party chances to react",
    "reactions_used": "Party reactions",
}


class ProbabilityEstimate(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


class HtmlResult:
    """A result with a notebook display. `render_html` returns it without the frame and styles."""

    def render_html(self) -> Markup:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return str(styled(frame(self.render_html())))


class RunAssumptions(NamedTuple):
    """The system, bots, rulings and overridden numbers of a run."""

    variant: str
    system: type[System[Any, Any]]
    bots: Mapping[Side, str]
    rulings: Rulings
    numbers: Mapping[str, Any]
    swept: tuple[str, ...] = ()

    def format_summary(self) -> str:
        changed = {
            setting.name: setting.value
            for setting in self.rulings.list_settings()
            if setting.value != setting.default
        }
        changed |= {
            find_match(name, changed) or name: value for name, value in self.numbers.items()
        }
        changes = [
            f"{name} = {changed[name]}" for name in changed if not find_match(name, self.swept)
        ]
        if variant_name := define_game(self.system).variant_name:
            changes.insert(0, f"the rules of {variant_name}")
        return format_bot_names(self.bots) + (f" Changed: {', '.join(changes)}." if changes else "")


def format_percent(share: float, decimals: int = 1) -> str:
    return f"{share:.{decimals}%}"


def format_bot_names(bots: Mapping[Side, str]) -> str:
    return f"Party bot: {bots['party']}. Foes’ bot: {bots['foes']}."


def collect_assumptions(bases: Sequence[RunAssumptions]) -> tuple[list[str], list[Rule]]:
    """Return the distinct summary lines of the variants in `bases`, and their house rules."""
    lines = [basis.format_summary() for basis in bases]
    if len(set(lines)) > 1:
        lines = [f"{basis.variant}: {line}" for basis, line in zip(bases, lines, strict=True)]
    house_rules = [rule for basis in bases for rule in basis.system.rules if rule.origin == "house"]
    return list(dict.fromkeys(lines)), list(dict.fromkeys(house_rules))


def format_result(
    lines: Sequence[str], warnings: Sequence[str], bases: Sequence[RunAssumptions]
) -> str:
    summaries, house_rules = collect_assumptions(bases)
    rules = f"House rules: {', '.join(rule.title for rule in house_rules) or 'none'}."
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in warnings), *summaries, rules])


def render_result(
    title: str,
    subtitle: str,
    warnings: Sequence[str],
    parts: list[Markup],
    bases: Sequence[RunAssumptions],
) -> Markup:
    notices = [t'<p class="tk-notice">{warning}</p>' for warning in warnings]
    return html(
        t'<div class="tk-box tk-result"><div><b class="title">{title}</b>'
        t'<p class="tk-quiet">{subtitle}</p></div>{notices}{parts}{render_assumptions(bases)}</div>'
    )


def render_assumptions(bases: Sequence[RunAssumptions]) -> Markup:
    if not bases:
        return EMPTY_MARKUP
    summaries, house_rules = collect_assumptions(bases)
    rules = [t"<li><b>{rule.title}.</b> {rule.text}</li>" for rule in house_rules]
    titles = ", ".join(rule.title for rule in house_rules)
    return html(
        t'\n<div class="basis"><p class="tk-label">This rests on</p>'
        t"{[t'<p>{line}</p>' for line in summaries]}"
        t"{bool(house_rules) and render_details(t'House rules: {titles}.', t'<ul>{rules}</ul>')}"
        t'<p class="tk-quiet">Ranges are 95% intervals. They allow for luck, but people play '
        t"differently from bots.</p></div>"
    )


def render_details(summary: object, content: object) -> Markup:
    return html(t"\n<details><summary>{summary}</summary>{content}</details>")


def render_verdict(message: str) -> Markup:
    return html(t'<p class="verdict">{message}</p>')


def render_interval_bars(
    rows: Sequence[tuple[str, ProbabilityEstimate]],
    colours: Sequence[str],
    title: str = "",
    notes: Mapping[str, str] | None = None,
) -> Markup:
    """Render a bar from 0 to 100% for each row, with a whisker for its confidence interval."""
    bars = [
        t'\n<li><p class="tk-top"><span>{name}</span><span class="figure">'
        t"<b>{format_percent(chance.value)}</b> "
        t'<span class="tk-quiet">{format_percent(chance.low)} '
        t"to {format_percent(chance.high)}</span></span></p>"
        t'<div class="scale" aria-hidden="true">'
        t'<i style="width:{format_percent(chance.value)};background:var(--{colour})"></i>'
        t'<u style="left:{format_percent(chance.low)};'
        t'width:{format_percent(chance.high - chance.low)}"></u></div>'
        t"{bool(notes and name in notes) and render_muted_text(notes and notes[name])}</li>"
        for (name, chance), colour in zip(rows, colours, strict=True)
    ]
    label = bool(title and rows) and t'<p class="tk-label">{title}</p>'
    return html(t'<div>{label}<ul class="bars">{bars}</ul></div>')


def render_muted_text(content: object) -> Markup:
    return html(t'<p class="tk-quiet">{content}</p>')


def table(heads: Sequence[object], rows: Sequence[Sequence[object]]) -> Markup:
    """Render a table whose first column holds the row headers."""
    header = [t'<th scope="col">{head}</th>' for head in heads]
    body = [
        t'\n<tr><th scope="row">{name}</th>{[t"<td>{cell}</td>" for cell in cells]}</tr>'
        for name, *cells in rows
    ]
    return html(t'<div class="wide" tabindex="0"><table><tr>{header}</tr>{body}</table></div>')


def render_pace_summary(chart: Markup, measures: Mapping[str, float]) -> Markup:
    rows = [(MEASURE_LABELS[name], f"{mean:.1f}") for name, mean in measures.items()]
    return html(t'\n<div class="pair">{chart}{table(["In a fight", "Mean"], rows)}</div>')


def render_measure_comparison(measures: Mapping[str, Mapping[str, float]]) -> Markup:
    rows = [
        (title, *(f"{means[name]:.1f}" for means in measures.values()))
        for name, title in MEASURE_LABELS.items()
    ]
    return table(["Mean in a fight", *measures], rows)


def render_option_usage(uses: Sequence[tuple[Side, str, str, float, float]]) -> Markup:
    tables = []
    for side, side_uses in groupby(uses, lambda use: use[0]):
        rows: list[Sequence[object]] = []
        for question, answers in groupby(side_uses, lambda use: use[1]):
            rows.append([t"<b>{question}</b>", "", ""])
            rows += [
                (name, f"{frequency:.2f}", format_percent(share, 0))
                for *_, name, frequency, share in answers
            ]
        tables.append(table([side.capitalize(), "A fight", "Share"], rows))
    if not tables:
        return EMPTY_MARKUP
    note = render_muted_text(
        "Counted only where there was a choice. Shares are of that question’s answers."
    )
    return render_details("Options taken", t'{note}<div class="pair">{tables}</div>')


def render_budget_usage(
    unspent: Sequence[tuple[Side, str, float, float]], reactions: Mapping[Side, tuple[float, float]]
) -> Markup:
    unspent_rows = [
        (f"{name} ({side})", f"{mean:.2f}", format_percent(share, 0))
        for side, name, mean, share in unspent
    ]
    reaction_rows = [
        (side.capitalize(), f"{offered:.1f}", f"{taken:.1f}")
        for side, (offered, taken) in reactions.items()
        if offered
    ]
    tables = [table(["Unspent", "Mean left", "Any left"], unspent_rows)] if unspent_rows else []
    tables += (
        [table(["Reactions a fight", "Offered", "Used"], reaction_rows)] if reaction_rows else []
    )
    return (
        render_details("Budgets and reactions", t'<div class="pair">{tables}</div>')
        if tables
        else EMPTY_MARKUP
    )


def render_rule_frequencies(counts: Sequence[tuple[Rule | str, float]]) -> Markup:
    labelled = [
        (render_rule_chip(rule) if isinstance(rule, Rule) else rule, per_fight)
        for rule, per_fight in counts
    ]
    rows = [
        (name, f"{frequency:.2f}" if frequency >= 0.005 else "under 0.01")
        for name, frequency in labelled
        if frequency
    ]
    uncited_titles = ", ".join(
        getattr(rule, "title", "") for rule, frequency in counts if not frequency
    )
    uncited_note = bool(uncited_titles) and render_muted_text(f"No event cited: {uncited_titles}.")
    note = render_muted_text(
        "Rolls count. A bare choice, a card drawn or a reaction ruled out does not."
    )
    return render_details(
        "Rules that fired", t"{note}{table(['Rule', 'Events a fight'], rows)}{uncited_note}"
    )


def render_sweep_grid(
    axes: Mapping[str, Sequence[object]],
    wins: Mapping[tuple[Any, ...], Mapping[str, ProbabilityEstimate]],
    answers: Mapping[tuple[Any, ...], str | None],
    distinct_answers: Sequence[str],
) -> Markup:
    """Render a sweep's win rates, marking each cell with its answer. The first axis is the rows."""

    def render_mark(answer: str | None, content: object) -> Markup:
        tone = f"tone-{distinct_answers.index(answer) % 5}" if answer else "tone-none"
        return html(
            t'<span class="mark {tone}" title="{answer or "too close to call"}">{content}</span>'
        )

    def render_cell(cell: tuple[Any, ...]) -> Markup:
        rates = " / ".join(format_percent(chance.value, 0) for chance in wins[cell].values())
        return render_mark(answers[cell], rates if answers[cell] else f"{rates}?")

    def render_estimate(chance: ProbabilityEstimate) -> Markup:
        interval = f"{format_percent(chance.low, 0)} to {format_percent(chance.high, 0)}"
        return html(t'{format_percent(chance.value, 0)} <span class="tk-quiet">{interval}</span>')

    (row_axis, values), *other_axes = axes.items()
    variants = list(next(iter(wins.values())))
    if not other_axes:
        rows = [
            (
                str(x),
                *map(render_estimate, wins[x,].values()),
                render_mark(answer, answer or "too close"),
            )
            for x in values
            for answer in [answers[x,]]
        ]
        return table([row_axis, *(name or "Party wins" for name in variants), "Answer"], rows)
    [(column_axis, column_values)] = other_axes
    body = table(
        ["", *map(str, column_values)],
        [(str(x), *(render_cell((x, y)) for y in column_values)) for x in values],
    )
    legend = [
        *(t"{render_mark(label, label)} " for label in distinct_answers),
        render_mark(None, "too close to call?"),
    ]
    order = f" with {' / '.join(variants)}" if variants[1:] else ""
    caption = render_muted_text(
        f"The party’s wins{order}. Down: {row_axis}. Across: {column_axis}."
    )
    return html(t"<div>{caption}{body}<p>{legend}</p></div>")


def render_turning_points(points: Sequence[tuple[str, Sequence[str]]]) -> Markup:
    items = [
        t"\n<li><b>{number}. {title}</b>{render_muted_text(' '.join(texts))}</li>"
        for number, (title, texts) in enumerate(points, 1)
    ]
    return html(t'<ul class="bars">{items}</ul>')
