"""The report: a playtest as one self-contained HTML file."""

from collections.abc import Iterable
from importlib.resources import files
from string.templatelib import Template

from markupsafe import Markup

from kit.access.note_views import WHOLE_PLAYTEST, describe_location
from kit.engine.rulings import Setting
from kit.export.files import write_export
from kit.export.replay_player import encode_replay_frames, get_branch_tips, render_replay_player
from kit.export.summary import format_character_state, format_setting_flags, format_summary_fields
from kit.play.encounters import BadFile
from kit.play.files import FilePath, resolve_path
from kit.play.game import Game
from kit.play.notes import Note, group_notes_by_rule
from kit.play.records.schema import RECORD_SCRIPT_TAG
from kit.play.serialization import coerce_to_game, serialize_game
from kit.views import notes
from kit.views.markup import html, load_stylesheet
from kit.views.meter_charts import render_meter_charts
from kit.views.rules import render_origin_chip

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)


def report(game: Game | FilePath, path: FilePath) -> None:
    """Write a game or a record file as one offline HTML file, which `kit.load` can read.

    An existing report at `path` is replaced, with a `.bak` if it has steps or notes that `game`
    lacks. Raise `BadFile` if `path` is any other existing file, or the source of `game`.

    >>> import kit, tempfile
    >>> game = kit.Game("alternating/duel", seed=1, bots="tactical")
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     kit.report(game, f"{directory}/friday.html")
    ...     kit.load(f"{directory}/friday.html").log == game.log
    True
    """
    if (target := resolve_path(path)).suffix.lower() not in {
        ".html",
        ".htm",
    } and not target.exists():
        raise BadFile(f"{path}: a report is a web page, so end its name in .html.")
    game = coerce_to_game(game)
    write_export(
        path, render_report(game), sources=list(game.session.autosave.files.known_contents)
    )


def render_report(game: Game) -> str:
    """Return the report's HTML. It is unredacted, so it includes hidden cards."""
    system, encounter = game.system, game.encounter
    parts = {
        "summary": ("Summary", render_overview(game)),
        "notes": ("Notes by rule", render_notes_by_rule(game)),
        "replay": ("Replay", render_replay_player(game)),
        "meters": ("Meters over the rounds", render_chart_section(game)),
        "rulings": ("Rulings in force", render_rulings(encounter.rulings.list_settings())),
    }
    links = [t'<a class="tk-button" href="#{key}">{key.capitalize()}</a>' for key in parts]
    sections = [
        t'\n<section id="{key}"><h2>{title}</h2>{content}</section>'
        for key, (title, content) in parts.items()
    ]
    record = Markup(RECORD_SCRIPT_TAG + serialize_game(game).replace("<", r"\u003c") + "</script>")
    page = html(
        t'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        t'<meta name="viewport" content="width=device-width, initial-scale=1">'
        t'<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">'
        t'<title>{encounter.title} · Playtest report</title><link rel="icon" href="data:,">\n'
        t"<style>{Markup(load_stylesheet())}{load_page_asset('report.css')}</style>"
        t'</head>\n<body class="tk">'
        t'<main><header><span class="tk-label">Playtest report · {system.title}</span>'
        t'<h1 dir="auto">{encounter.title}</h1><p class="words">{encounter.about}</p>'
        t'<nav aria-label="Contents">{links[1:]}</nav></header>{sections}\n'
        t'<footer class="tk-quiet">{system.credit} Made with Turnkit. This file holds the whole '
        t"playtest: open it in the playtest app, or with <code>kit.load</code>, to play on."
        t"</footer></main>\n{record}\n"
        t'<script type="text/plain" id="turnkit-replay">{encode_replay_frames(game)}</script>\n'
        t'<script type="module">{load_page_asset("replay.js")}</script></body></html>\n'
    )
    return str(page)


def load_page_asset(name: str) -> Markup:
    return Markup((files(__package__) / "page" / name).read_text(encoding="utf-8"))


def render_definition_list(rows: Iterable[tuple[object, object]]) -> Template:
    return t"<dl>{[t'<div><dt>{term}</dt><dd>{text}</dd></div>' for term, text in rows]}</dl>"


def render_overview(game: Game) -> Template:
    character_rows = [
        (
            t'<b dir="auto">{panel.name}</b> <span class="tk-label">'
            t"{panel.side == 'foes' and 'foe'}</span>",
            format_character_state(panel),
        )
        for panel in sorted(game.board.panels, key=lambda panel: panel.side == "foes")
    ]
    return (
        t'<div class="pair"><div class="tk-box"><h3>The fight</h3>'
        t'{render_definition_list(format_summary_fields(game).items())}</div><div class="tk-box">'
        t"<h3>Characters at the end</h3>{render_definition_list(character_rows)}</div></div>"
    )


def render_notes_by_rule(game: Game) -> Template:
    if not game.notes:
        return t'<p class="tk-quiet">This playtest has no notes.</p>'
    branch_indexes = {branch: index for index, branch in enumerate(get_branch_tips(game))}

    def render_item(note: Note) -> Template:
        body = t'<p class="tk-note">{notes.render_note_body(note)}</p>'
        if note.step is None:
            return t'\n<li class="note">{body}</li>'
        branch, event = 0, game.find_event_index(note)
        if event is None:
            branch, event = branch_indexes[note.step.branch], note.event
        return (
            t'\n<li class="note" data-branch="{branch}" data-event="{event}">{body}'
            t'<button class="tk-link">{describe_location(game, note)}</button></li>'
        )

    groups = []
    for rule, rule_notes in group_notes_by_rule(game.notes).items():
        origin = rule and render_origin_chip(rule.origin)
        groups.append(
            t'\n<div class="tk-box group"><div class="tk-top"><h3>'
            t"{rule.title if rule else WHOLE_PLAYTEST} · {len(rule_notes)}</h3>{origin}</div>"
            t'<p class="tk-quiet">{rule and rule.text}</p>'
            t"<ul>{[render_item(rule_note) for rule_note in rule_notes]}</ul></div>"
        )
    return (
        t'<p class="tk-quiet on-screen">Tap a note to see its moment in the replay.</p>'
        t'{notes.render_note_counts(game.notes, "", live=False)}<div class="groups">{groups}</div>'
    )


def render_chart_section(game: Game) -> Template:
    if figures := render_meter_charts(game.tree.log):
        return (
            t'<p class="tk-quiet">Each meter that moved, leaving out those spent to act.</p>'
            t'<div class="charts">{figures}</div>'
        )
    return t'<p class="tk-quiet">No meter has moved yet.</p>'


def render_rulings(settings: tuple[Setting, ...]) -> Template:
    def render_row(setting: Setting) -> tuple[object, object]:
        chips = [
            t' <span class="tk-chip tk-ruling">{label}</span>'
            for label in format_setting_flags(setting)
        ]
        return t"{setting.title} <code>{setting.name}</code>", t"{setting.text}{chips}"

    flagged_rows = [render_row(setting) for setting in settings if format_setting_flags(setting)]
    default_rows = [
        render_row(setting) for setting in settings if not format_setting_flags(setting)
    ]
    count_text = f"{len(default_rows)} more" if flagged_rows else f"All {len(default_rows)}"
    flagged_box = t'<div class="tk-box">{render_definition_list(flagged_rows)}</div>'
    all_default = all(setting.value == setting.default for setting in settings)
    return (
        t'<p class="tk-quiet">The numbers, and how unclear rules were read.'
        t"{all_default and ' None was changed from Turnkit’s default.'}</p>"
        t"{flagged_rows and flagged_box}"
        t'<details id="defaults" class="tk-box" {not default_rows and "hidden"}>'
        t"<summary>{count_text}, at their defaults</summary>"
        t"{render_definition_list(default_rows)}</details>"
    )
