"""A course's glossary, with click-to-open definitions."""

import re
from typing import Any

from markupsafe import Markup, escape

from kit.engine import System
from kit.lessons.lesson import GlossaryEntry
from kit.views.markup import EMPTY_MARKUP, html
from kit.views.rules import ORIGIN_TEXTS

UNDEFINED_TERM_NOTICE = (
    "The book uses this word without saying what it means, so this is our reading."
)


class Glossary:
    """Renders definitions, and links the glossary terms that occur in a course's text."""

    def __init__(self, entries: dict[str, GlossaryEntry], system: System[Any, Any]) -> None:
        self.entries, self.system = entries, system
        self.terms_by_form = {
            str(escape(form)): key for key, entry in entries.items() for form in (key, *entry.also)
        }
        longest_first = sorted(self.terms_by_form, key=len, reverse=True)
        self.pattern = re.compile(
            rf"(?<!\w)({'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\w)([.,:;?!]?)"
        )

    def render_text(self, text: str, linked_terms: set[str] | None = None) -> Markup:
        """Escape `text` and link each term that is not in `linked_terms`, adding it to that set.

        If `linked_terms` is None, no term is linked.
        """

        def render_link(match: re.Match[str]) -> str:
            if linked_terms is None or (term := self.terms_by_form[match[1]]) in linked_terms:
                return match[0]
            linked_terms.add(term)
            button_tag = html(
                t'<button class="tk-word" data-do="define" data-free data-value="{term}">'
            )
            return (
                f'<span class="tk-moved">{button_tag!s}<span>{match[1]}</span></button>'
                f"{match[2]}</span>"
            )

        return Markup(self.pattern.sub(render_link, str(escape(text))))

    def render_entry(self, term: str) -> Markup:
        entry = self.entries[term]
        rule = self.system.get_rule(entry.rule) if entry.rule else None
        source = ORIGIN_TEXTS[rule.origin][1] if rule else ""
        return html(
            t"<p><b>{term}.</b> {entry.text or (rule and rule.text)} "
            t'<span class="tk-quiet">'
            t"{source if entry.defined else UNDEFINED_TERM_NOTICE}</span></p>"
        )

    def render_definition(self, term: str | None) -> Markup:
        if term not in self.entries:
            return EMPTY_MARKUP
        return html(
            t'<div class="tk-aside" data-key="{term}" data-arrive="look" role="alert">'
            t"{self.render_entry(term)}</div>"
        )

    def render_all_entries(self) -> Markup:
        entries = [self.render_entry(term) for term in sorted(self.entries, key=str.casefold)]
        return html(
            t'\n\t<div class="tk-popup tk-words" data-key="words" data-panel="words">'
            t'<p class="tk-question">What the words mean</p>{entries}'
            t'<button class="tk-button primary" data-open="">Close</button></div>\n'
        )
