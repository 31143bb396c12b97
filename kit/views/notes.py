"""Note forms, and notes in the log and in the note list."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from kit.access.note_views import WHOLE_PLAYTEST, NoteView
from kit.play.notes import TAGS, Note, group_notes_by_rule
from kit.views.forms import render_submit_button, render_text_field, render_value_button
from kit.views.markup import html


def render_note_body(note: Note | NoteView) -> Markup:
    tags = [t'<b class="tk-tag">{tag}</b> ' for tag in note.tags]
    author = note.author and t' <span class="tk-quiet">({note.author})</span>'
    lines = Markup("<br>").join(note.text.splitlines())
    return html(t"{tags}{lines}{author}")


def render_log_note(note: NoteView) -> Markup:
    origin = note.location and t'<br><span class="tk-quiet">{note.location}</span>'
    return html(t'<p class="tk-note">{render_note_body(note)}{origin}</p>')


def render_note_form(subject: str, author: str, key: int) -> Markup:
    """Render the form for a new note. Each tag button submits the form with that tag."""
    tags = [t'<button class="tk-button" name="tag" value="{tag}">{tag}</button>' for tag in TAGS]
    return html(
        t'\n<form class="tk-form tk-writer" data-do="note" data-key="writer {key}">'
        t'<p class="tk-quiet">A note on: {subject}</p>'
        t"{render_text_field('Your note', 'text', '', 10_000)}"
        t'{render_text_field("Author", "author", author, 80)}<div class="tk-buttons">'
        t"{render_submit_button('Add note')}{tags}</div>"
        t'<label class="tk-check"><input type="checkbox" name="whole"> About the whole playtest'
        t"</label></form>\n"
    )


def render_note_editor(note: Note) -> Markup:
    textarea = t'<textarea name="text" maxlength="10000">\n{note.text}</textarea>'
    return html(
        t'<form class="tk-form tk-writer" data-do="save_note" data-value="{note.id}" data-free>'
        t"<label>Your note {textarea}</label>"
        t"{render_text_field('Author', 'author', note.author, 80)}"
        t"{render_text_field('Tags, with commas between', 'tags', ', '.join(note.tags), 500)}"
        t'<div class="tk-buttons">{render_submit_button("Save")}'
        t"{render_value_button('edit_note', '', 'Cancel')}"
        t"{render_value_button('delete_note', note.id, 'Delete')}</div></form>"
    )


def render_note_item(note: NoteView, *, live: bool, can_edit: bool) -> Markup:
    content = t'<span>{render_note_body(note)}</span><span class="tk-quiet">{note.location}</span>'
    if not live:
        return html(t'<div class="tk-note">{content}</div>')
    return html(
        t'<button class="tk-note" data-do="show_note" data-value="{note.id}" '
        t'data-reveal=".tk-past">{content}</button>'
        t"{can_edit and render_value_button('edit_note', note.id, 'Edit')}"
    )


def list_note_topics(note: Note) -> list[str]:
    """Return the filter keys that match `note`."""
    rule = f"rule:{note.rule.title if note.rule else WHOLE_PLAYTEST}"
    return [rule, *(f"tag:{tag}" for tag in note.tags)]


def render_note_counts(notes: Sequence[Note], active_filter: str, *, live: bool) -> Markup:
    """Render the note counts by tag and by rule, as filter buttons if `live` is set."""

    def render_row(label: str, prefix: str, counts: dict[str, int]) -> Markup:
        buttons = [
            render_value_button(
                "filter",
                f"{prefix}:{name}",
                f"{name} · {count}",
                pressed=active_filter == f"{prefix}:{name}",
            )
            if live
            else html(t'<span class="tk-chip tk-book">{name} · {count}</span>')
            for name, count in counts.items()
        ]
        return html(
            t'\n<div class="tk-buttons tk-totals"><span class="tk-label">{label}</span>'
            t"{buttons}</div>"
        )

    rules = {
        rule.title if rule else WHOLE_PLAYTEST: len(rule_notes)
        for rule, rule_notes in group_notes_by_rule(notes).items()
    }
    tags = dict(Counter(tag for note in notes for tag in note.tags).most_common())
    return html(
        t"{bool(tags) and render_row('By tag', 'tag', tags)}{render_row('By rule', 'rule', rules)}"
    )
