"""The event log, newest first. Each entry expands to show its rule."""

import re
from functools import lru_cache

from markupsafe import Markup

from kit.access.player_view import PlayerView
from kit.engine import Rule, Rulings
from kit.engine.rules import OVERRIDE
from kit.views.markup import escape_single_line, html
from kit.views.notes import render_log_note
from kit.views.rules import render_rule_chip, render_rule_explanation

VALUE_CHANGE_PATTERN = re.compile(r"\d+ → \d+")


def render_event_text(text: str) -> Markup:
    return Markup(
        VALUE_CHANGE_PATTERN.sub(r'<b class="tk-moved">\g<0></b>', escape_single_line(text))
    )


@lru_cache(maxsize=1024)
def render_rule_with_rulings(rule: Rule, rulings: Rulings) -> Markup:
    return render_rule_explanation(rule, rulings.list_settings())


@lru_cache(maxsize=4096)
def render_log_entry(text: str, rule: Rule, rulings: Rulings) -> Markup:
    return html(
        t"<details><summary>{render_event_text(text)} {render_rule_chip(rule)}</summary>"
        t"{render_rule_with_rulings(rule, rulings)}</details>"
    )


def render_log(view: PlayerView) -> Markup:
    first_index, items = view.events[-1].event_index, []
    newest_old_event = next(
        (event for event in view.events if event.event_index < view.first_new_index), None
    )
    for event in view.events:
        if event is newest_old_event and view.is_live:  # a marker avoids resending old lines
            items.append('\n<li class="tk-older" data-key="older" hidden></li>')
        css_class = "override" if event.rule.id == OVERRIDE.id else ""
        line = render_log_entry(event.text, event.rule, view.rulings)
        for note in event.notes:
            line += render_log_note(note)
        items.append(f'\n\t<li data-key="{event.event_index}" class="{css_class}">{line}</li>')
    list_class = "tk-newest" if view.is_live else ""
    has_more = first_index > 0 and view.is_live
    button = t'<button class="tk-link" data-do="earlier" data-free>Show earlier events</button>'
    return html(
        t'\n<div class="tk-box tk-log" data-key=" log" data-panel="log">'
        t'<div class="tk-top"><span class="tk-label">'
        t'What happened</span> <span class="tk-quiet">Newest first. Tap for the rule.</span></div>'
        t'<ol class="{list_class}">{Markup("".join(items))}\n</ol>{has_more and button}</div>\n'
    )
