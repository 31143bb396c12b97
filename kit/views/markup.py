"""HTML from t-strings. Every interpolated value that is not `Markup` is escaped."""

from functools import cache, lru_cache
from importlib.resources import files
from string.templatelib import Template
from types import GeneratorType

from markupsafe import Markup, escape

EMPTY_MARKUP = Markup()


def html(template: Template) -> Markup:
    """Render `template`. Lists and generators are concatenated; None and False are omitted.

    >>> name = "<Imp>"
    >>> print(html(t"<b>{name}</b>"))
    <b>&lt;Imp&gt;</b>
    """
    return Markup(_render_template(template))


def _render_template(template: Template) -> str:
    strings = iter(template.strings)
    parts = [next(strings)]
    for interpolation in template.interpolations:
        value = (
            format(interpolation.value, interpolation.format_spec)
            if interpolation.format_spec
            else interpolation.value
        )
        parts += _render_value(value), next(strings)
    return "".join(parts)


def escape_single_line(value: object) -> str:
    """Escape `value` and encode its newlines, because views are diffed and sent line by line."""
    return str(escape(value)).replace("\n", "&#10;")


_escape_cached = lru_cache(maxsize=2048)(escape_single_line)  # most text repeats in the next view


def _render_value(value: object) -> str:
    if type(value) is Markup:
        return value
    if type(value) is str:
        return _escape_cached(value)
    if type(value) is int:
        return str(value)
    if isinstance(value, list | GeneratorType):
        return "".join([_render_value(item) for item in value])
    if isinstance(value, Template):
        return _render_template(value)
    return "" if value is None or value is False else escape_single_line(value)


def join_flags(**conditions: object) -> str:
    """Join the keys of `conditions` whose values are truthy, as CSS classes or attributes."""
    return " ".join([name for name, value in conditions.items() if value])


def frame(content: Markup | Template) -> Markup:
    """Wrap `content` in the root element of every view, which disables MathJax."""
    return html(t'<div class="tk tex2jax_ignore mathjax_ignore">{content}</div>')


@cache
def load_stylesheet() -> str:
    """Return the files in `css/`, concatenated in name order."""
    sheets = sorted((files(__package__) / "css").iterdir(), key=str)
    return "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def styled(view: Markup) -> Markup:
    """Prepend the minified stylesheet to `view`, making it self-contained."""
    return html(t"<style>{Markup(' '.join(load_stylesheet().split()))}</style>\n{view}")
