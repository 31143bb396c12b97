"""Writing and reading a playtest's notes."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from kit.access.commands import AddNote, DeleteNote, EditNote
from kit.access.event_views import EventView
from kit.access.note_views import build_note_view, describe_location
from kit.access.player_view import PlayerView
from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController, render_error
from kit.play.notes import Note
from kit.views import notes
from kit.views.forms import render_value_button
from kit.views.markup import EMPTY_MARKUP, html

PAGE_SIZE = 20


def find_target_event(view: PlayerView) -> EventView:
    """Return the event that a new note is about: the one viewed, or a person's latest action."""
    return view.last_action if view.last_action and not view.is_looking_back else view.events[0]


@dataclass
class NoteForm:
    """The form for a new note. A change of `submit_count` clears its fields."""

    client: GameClient
    submit_count: int = 0

    def render_html(self, view: PlayerView) -> Markup:
        game = self.client.game
        if game.read_only or not view.is_live:
            return EMPTY_MARKUP
        author = next((note.author for note in reversed(game.notes) if note.author), "")
        subject = find_target_event(view).text
        if view.other_line_name:
            subject += f" (on “{view.other_line_name}”, not the line in play)"
        return notes.render_note_form(subject, author, self.submit_count)

    def add_note(self, fields: Mapping[str, str]) -> None:
        is_general = "whole" in fields
        index = None if is_general else find_target_event(self.client.build_view()).event_index
        tags = [fields["tag"]] if "tag" in fields else []
        self.client.dispatch_command(
            AddNote(fields.get("text", ""), tags, fields.get("author", ""), index)
        )
        self.submit_count += 1


class NotesController(GameController):
    """The list of notes, with its filter, its totals and an editor for one note."""

    revision_independent_actions = frozenset({"save_note", "filter", "edit_note", "more"})

    def __init__(self, client: GameClient) -> None:
        super().__init__(client)
        self.note_form = NoteForm(client)
        self.topic_filter = self.edited_note_id = ""
        self.note_limit = PAGE_SIZE

    def list_notes(self) -> list[Note]:
        """Return the notes that match `topic_filter`, or all if none does, newest first."""
        all_notes, topic = self.game.notes[::-1], self.topic_filter
        return (
            topic and [note for note in all_notes if topic in notes.list_note_topics(note)]
        ) or all_notes

    def render_html(self, *, live: bool) -> Markup:
        view, game, listed_notes = self.client.build_view(live=live), self.game, self.list_notes()
        items = []
        for note in listed_notes[: self.note_limit]:
            is_edited = live and self.edited_note_id == str(note.id)
            note_view = build_note_view(note, describe_location(game, note, view.sides))
            item = (
                notes.render_note_editor(note)
                if is_edited
                else notes.render_note_item(note_view, live=live, can_edit=view.can_edit)
            )
            items.append(t'\n<li data-key="{note.id}">{item}</li>')
        more = (
            live
            and len(listed_notes) > self.note_limit
            and render_value_button("more", "", "Show more")
        )
        totals = listed_notes and notes.render_note_counts(game.notes, self.topic_filter, live=live)
        return html(
            t'<div class="tk-box tk-notes"><span class="tk-label">Notes ({len(game.notes)})</span>'
            t"{self.note_form.render_html(view)}{render_error(view, self.error)}{totals}"
            t'\n<ul data-key="notes">{items}\n</ul>{more}</div>'
        )

    def __repr__(self) -> str:
        sides = self.client.viewer.sides
        lines = [
            [
                describe_location(self.game, note, sides),
                *(f"[{tag}]" for tag in note.tags),
                note.text,
            ]
            for note in self.game.notes
        ]
        return "\n".join(" ".join(line).strip() for line in lines) or "No notes yet."

    def do_note(self, message: Message) -> None:
        self.note_form.add_note(message.fields)

    def do_filter(self, message: Message) -> None:
        self.topic_filter = "" if message.value == self.topic_filter else message.value

    def do_more(self, _: Message) -> None:
        self.note_limit += 5 * PAGE_SIZE

    def do_show_note(self, message: Message) -> None:
        self.game.show_note(int(message.value))

    def do_edit_note(self, message: Message) -> None:
        self.edited_note_id = message.value

    def do_save_note(self, message: Message) -> None:
        fields = message.fields
        text, author = fields.get("text", "").replace("\r\n", "\n"), fields.get("author", "")
        self.client.dispatch_command(
            EditNote(int(message.value), text, fields.get("tags", ""), author)
        )
        self.edited_note_id = ""

    def do_delete_note(self, message: Message) -> None:
        self.client.dispatch_command(DeleteNote(int(message.value)))
