"""Meters, rendered as bars, pips, checkboxes, tokens or numbers."""

from functools import lru_cache

from markupsafe import Markup

from kit.engine.position import MeterSnapshot
from kit.views.markup import EMPTY_MARKUP, html, join_flags

MAX_MARKS = 12  # beyond this, pips become a bar and tokens a number


@lru_cache(maxsize=4096)
def render_meter(character_name: str, gauge: MeterSnapshot, previous_value: int) -> Markup:
    """Render a meter's name, graphic and value, with the change from `previous_value`.

    The stylesheet draws the graphic from `--value`, `--before` and `--length`.
    """
    name, value, maximum, look, tone = gauge[:5]
    length = max(maximum or 0, value, previous_value, 1)
    if look not in {"bar", "shield"} and length > MAX_MARKS:
        look = "bar" if maximum and look in {"pips", "boxes"} else "number"
    if look in {"bar", "shield"}:
        graphic = Markup('<span class="tk-track"><i></i></span>')
    else:
        graphic = EMPTY_MARKUP if look == "number" else Markup("<i></i>" * length)
    reading = str(value) if look == "number" else gauge.value_text
    change = ""
    if value != previous_value and look != "number":
        change = f"{value - previous_value:+}".replace("-", "−")
    elif value != previous_value and previous_value:
        change = f"{previous_value} →"
    flags = join_flags(budget=gauge.budget, idle=not (value or change))
    return html(
        t'<div class="tk-meter tk-{look} tk-{tone} {flags}" '
        t'role="meter" aria-label="{character_name}: {name}" '
        t'aria-valuenow="{value}" aria-valuemin="0" aria-valuemax="{max(maximum or 0, value)}" '
        t'aria-valuetext="{reading.replace("/", " of ")}" '
        t'style="--value:{value};--before:{previous_value};--length:{length}">'
        t'<span class="tk-name">{name}</span> <span class="tk-marks">{graphic}</span> '
        t"""<span class="tk-reading">{change and t'<b class="tk-change">{change}</b> '}"""
        t'<span class="tk-value"><span>{value}</span></span>'
        t"{reading.removeprefix(str(value))}</span></div>"
    )


def render_meters(
    character_name: str,
    gauges: tuple[MeterSnapshot, ...],
    previous_gauges: tuple[MeterSnapshot, ...],
    *,
    is_active: bool,
) -> Markup:
    """Render a character's meters: those with a scale, then the budgets, then the numbers."""
    previous_values = {gauge.name: gauge.value for gauge in previous_gauges}
    meters = []
    for gauge in sorted(
        gauges, key=lambda gauge: (gauge.look == "number", gauge.budget, gauge.look != "shield")
    ):
        previous_value = previous_values.get(gauge.name, gauge.value)
        if gauge.budget and not is_active:
            previous_value = gauge.value
        if gauge.value or previous_value or not (gauge.hide_empty or gauge.maximum == 0):
            meters.append(render_meter(character_name, gauge, previous_value))
    return Markup("".join(meters))
