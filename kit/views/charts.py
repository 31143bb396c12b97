"""Charts as inline SVG. matplotlib loads on first use."""

# ruff: noqa: PLC0415

import re
import warnings
from collections.abc import Callable, Sequence
from io import StringIO
from typing import Any

from markupsafe import Markup

from kit.imports import Axes
from kit.views.markup import html

# Each of these values is replaced in the SVG by the CSS variable of that name, to follow the theme.
COLOURS = {
    "ink": "#20242b",
    "quiet": "#555d69",
    "paper": "#fffffe",
    "soft": "#ebe8df",
    "line": "#d9d5ca",
    "edge": "#8b93a0",
    "blue": "#28649b",
    "orange": "#c56f22",
    "green": "#287548",
    "violet": "#5b3f96",
    "red": "#a23b22",
    "gold": "#6d4d07",
}
THEMED_COLOURS = {colour: f"var(--{name}, {colour})" for name, colour in COLOURS.items()}
SERIES_COLOURS = [COLOURS[name] for name in ("blue", "orange", "green", "violet", "red")]
SERIES_DASHES = [(), (5, 2), (1.5, 1.5), (6, 2, 1.5, 2), (9, 2)]  # for colour-blind readers
MATPLOTLIB_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # emit <text> elements, not paths
    "text.parse_math": False,
    "font.size": 12,
    "text.color": COLOURS["ink"],
    "axes.labelcolor": COLOURS["quiet"],
    "axes.edgecolor": COLOURS["edge"],
    "axes.prop_cycle": f"cycler(color={SERIES_COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": COLOURS["quiet"],
    "ytick.color": COLOURS["quiet"],
    "grid.color": COLOURS["line"],
    "legend.frameon": False,
    "savefig.transparent": True,
}


def render_chart(
    plot: Callable[[Axes], object], label: str, width: int = 330, height: int = 190
) -> Markup:
    """Call `plot` with new axes and return the figure as SVG, with `label` as its aria-label.

    `width` and `height` are in pixels; the defaults fit a phone. The output is deterministic.

    >>> render_chart(lambda axes: axes.plot([1, 3, 2]), "Up, then down")[:42]
    Markup('<svg role="img" aria-label="Up, then down"')
    """
    from matplotlib import style
    from matplotlib.figure import Figure

    buffer = StringIO()
    with (
        style.context(["default", MATPLOTLIB_STYLE, {"svg.hashsalt": label}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width / 72, height / 72), layout="constrained")
        plot(figure.add_subplot())
        figure.savefig(buffer, format="svg")
    svg_body = re.sub(r"<[^>]+>", _rewrite_svg_tag, buffer.getvalue().partition("</defs>")[2])
    return html(
        t'<svg role="img" aria-label="{label}" class="tk-chart" viewBox="0 0 {width} {height}" '
        t'style="width:100%;max-width:{width * 3 // 2}px;overflow:visible;stroke-linejoin:round">'
        t"{Markup(' '.join(svg_body.split()))}"
    )


def _rewrite_svg_tag(tag: re.Match[str]) -> str:
    """Return `tag` with themed colours, and without its font family or non-unique group id."""
    text = re.sub(r'(?<=<g) id="[^"]*"|font-family: [^;"]*;? ?', "", tag[0])
    return re.sub(r"#[0-9a-f]{6}\b", lambda colour: THEMED_COLOURS.get(colour[0], colour[0]), text)


def render_legend(names: Sequence[str]) -> Markup:
    """Render the legend of the series in `names`. It is HTML, not SVG, so that long names wrap."""
    entries = [
        t'<span><svg width="24" height="8" aria-hidden="true"><path d="M0 4h24" style="stroke:'
        t"{THEMED_COLOURS[colour]};stroke-width:2;"
        t'stroke-dasharray:{" ".join(str(2 * length) for length in dashes)}"'
        t"/></svg> <bdi>{name}</bdi></span> "
        for name, colour, dashes in zip(names, SERIES_COLOURS, SERIES_DASHES, strict=False)
    ]
    return html(t'<p class="tk-legend">{entries}</p>')
