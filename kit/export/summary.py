"""The summary fields shared by all exports, and the Markdown export."""

import re
from itertools import groupby

from kit.access.note_views import WHOLE_PLAYTEST, describe_location
from kit.access.redaction import get_event_text, is_displayed_event
from kit.engine.overrides import Override
from kit.engine.position import CharacterSnapshot, Position
from kit.engine.rules import OVERRIDE
from kit.engine.rulings import Setting
from kit.engine.system import VICTORY_TEXTS
from kit.play.files import FilePath
from kit.play.game import Game
from kit.play.notes import Note, group_notes_by_rule
from kit.play.serialization import coerce_to_game
from kit.views.rules import ORIGIN_TEXTS

# Matches inline Markdown, math delimiters, autolinks, and list or thematic-break markers.
MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_\[\]<>&|~$#@]|:(?=//)|(?<=www)\.|^[-+=]")
ORDERED_LIST_PATTERN = re.compile(r"^(\d+)([.)])")


def format_outcome(position: Position) -> str:
    if position.winner is None:
        return f"Unfinished, in round {position.round}"
    return (
        f"{VICTORY_TEXTS.get(position.winner, 'A stalemate').rstrip('.')} in round {position.round}"
    )


def format_summary_fields(game: Game) -> dict[str, str]:
    """Return the summary of the current branch as text by label. Undone steps are excluded."""
    inputs = [step.input for step in game.steps if step.input]
    override_count = sum(isinstance(entry.value, Override) for entry in inputs)
    roll_sources = [entry.by for entry in inputs if isinstance(entry.value, tuple)]
    typed_count, bot_count = (
        len(roll_sources) - roll_sources.count("dice"),
        sum(entry.by == "bot" for entry in inputs),
    )
    other_branches, amendment = len(game.branches) - 1, game.amendment
    fields = {
        "System": game.system.title,
        "Result": format_outcome(game.board),
        "Steps": f"{len(inputs):,}, with {len(game.tree.log):,} events",
        "Undone": f"{game.steps_ahead:,} later steps of this branch, which are not counted here"
        if game.steps_ahead
        else "",
        "Correction": amendment.summary if amendment and amendment.waiting else "",
        "Rolls": f"{typed_count:,} typed in, {roll_sources.count('dice'):,} by the kit "
        f"(seed {game.seed})",
        "GM overrides": f"{override_count:,}",
        "Bots’ choices": f"{bot_count:,}" if bot_count else "",
        "Branch": f"{game.tree.branch.name} (one of {other_branches + 1})"
        if other_branches
        else "",
        "Notes": f"{len(game.notes):,}",
        "Read-only": game.read_only,
    }
    return {label: text for label, text in fields.items() if text}


def format_character_state(panel: CharacterSnapshot) -> str:
    """Return the elimination status, meters and effects of `panel`."""
    readings = [
        f"{gauge.name} {gauge.value_text}"
        for gauge in panel.gauges
        if not gauge.budget and (gauge.value or not (gauge.hide_empty or gauge.maximum == 0))
    ]
    readings += [badge.name + f" ×{badge.stacks}" * (badge.stacks > 1) for badge in panel.badges]
    return ", ".join(filter(None, [panel.out.capitalize(), *readings]))


def format_setting_flags(setting: Setting) -> list[str]:
    """Return the labels that flag `setting` as changed or undecided."""
    changed = [f"changed from {setting.default}"] * (setting.value != setting.default)
    return changed + ["undecided in the text"] * setting.undecided


def escape_markdown(text: str) -> str:
    """Escape Markdown syntax in `text` and collapse it to one line.

    >>> print(escape_markdown("- *Imp* costs $5"))
    \\- \\*Imp\\* costs \\$5
    """
    return ORDERED_LIST_PATTERN.sub(
        r"\1\\\2", MARKDOWN_SYNTAX_PATTERN.sub(r"\\\g<0>", " ".join(text.split()))
    )


def format_paragraph(text: str, indent: str = "") -> str:
    return f"  \n{indent}".join(escape_markdown(line) for line in text.splitlines() if line.strip())


def format_note_item(game: Game, note: Note) -> str:
    metadata = [
        note.author,
        ", ".join(note.tags),
        describe_location(game, note) if note.step else "",
    ]
    lines = [note.text, " · ".join(filter(None, metadata))]
    return "- " + format_paragraph("\n".join(lines), indent="  ")


def markdown(game: Game | FilePath) -> str:
    """Return a game or a record file as Markdown: its summary, rulings, notes by rule and log.

    >>> import kit
    >>> print(kit.markdown(kit.Game("alternating/duel")).splitlines()[0])
    # A duel
    """
    game = coerce_to_game(game)
    blocks = [
        [f"# {escape_markdown(game.encounter.title)}"],
        [format_paragraph(game.encounter.about)],
    ]
    blocks += [
        [
            f"- **{label}:** {escape_markdown(text)}"
            for label, text in format_summary_fields(game).items()
        ]
    ]
    blocks += [["## Characters at the end"], []]
    for panel in game.board.panels:
        blocks[-1].append(
            f"- {escape_markdown(panel.name)} ({panel.side}): "
            f"{escape_markdown(format_character_state(panel))}"
        )
    blocks += [["## Rulings in force"], []]
    for setting in sorted(
        game.encounter.rulings.list_settings(),
        key=lambda setting: not format_setting_flags(setting),
    ):
        flag_text = "".join(
            f" **({escape_markdown(flag)})**" for flag in format_setting_flags(setting)
        )
        blocks[-1].append(
            f"- {escape_markdown(setting.title)}: {escape_markdown(setting.text)}{flag_text}"
        )
    blocks += [["## Notes by rule"], [] if game.notes else ["None."]]
    for rule, notes in group_notes_by_rule(game.notes).items():
        title = (
            f"{escape_markdown(rule.title)} ({ORIGIN_TEXTS[rule.origin][0]})"
            if rule
            else WHOLE_PLAYTEST
        )
        blocks += [[f"### {title}: {len(notes)}"], [format_note_item(game, note) for note in notes]]
    blocks += [["## What happened"]]
    for round_number, events in groupby(
        filter(is_displayed_event, game.tree.log), lambda event: event.board.round
    ):
        blocks += [[f"### Round {round_number}"], []]
        for event in events:
            emphasis = "**" if event.rule == OVERRIDE else "*"
            citation = f"{emphasis}({escape_markdown(event.rule.title)}){emphasis}"
            blocks[-1].append(f"- {escape_markdown(get_event_text(event))} {citation}")
    return "\n\n".join("\n".join(block) for block in blocks if any(block)) + "\n"
