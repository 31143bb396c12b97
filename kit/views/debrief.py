"""The review at the end of a fight."""

from markupsafe import Markup

from kit.engine import Rule
from kit.views.markup import html
from kit.views.rules import render_rule_chip


def render_debrief(
    turning_point: str, event_index: int, unused_rule: Rule | None, unused_text: str, *, live: bool
) -> Markup:
    """Render the fields of a `Debrief`."""
    link = (
        t'<button class="tk-link" data-do="look" data-free data-value="{event_index}">'
        t"Show it</button>"
    )
    unused = unused_rule and (
        t"<p><b>To try next time.</b> {unused_text} {unused_rule.text} "
        t"{render_rule_chip(unused_rule)}</p>"
    )
    return html(
        t'<div class="tk-debrief"><p><b>The turning point.</b> {turning_point} {live and link}</p>'
        t"{unused}</div>"
    )
