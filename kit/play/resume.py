"""Opening, resuming and saving a game's file. One file has one session in a process."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakSet

from kit.bots.resolution import Bots, get_bot_names
from kit.catalog.discovery import SystemType
from kit.engine import Encounter
from kit.play import files
from kit.play.cells import TIMER, compute_digest, get_running_cell, register_cell_hooks
from kit.play.encounters import BadFile
from kit.play.files import FilePath
from kit.play.game_data import GameData
from kit.play.input_settings import DiceMode
from kit.play.journal import Journal
from kit.play.notices import emit_warning
from kit.play.records import schema
from kit.play.records.decoder import decode_record
from kit.play.replay import diff_encounters
from kit.play.rerun import Rerun, infer_calls
from kit.play.session import Session

OPEN_SESSIONS: WeakSet[Session] = WeakSet()  # those that save to a file


def find_open_session(file: FilePath) -> Session | None:
    path = files.resolve_path(file)
    return next((session for session in OPEN_SESSIONS if session.autosave.file == path), None)


def load_session(file: FilePath, system: SystemType | None, unsaved: bytes = b"") -> Session:
    """Load `file` or, in its place, a later version of it that could not be saved."""
    content = files.read_record_file(file)
    session = Session(
        decode_record(schema.parse_record(unsaved or content, str(file)), str(file), system)
    )
    session.autosave.files.known_contents[files.resolve_path(file)] = content
    return session


def load_for_resume(file: FilePath, system: SystemType | None) -> Session:
    get_running_cell()  # starts the timer before the slow part
    peer = find_open_session(file)
    unsaved = peer.encoder.encode_record() if peer and peer.autosave.error else b""
    session = load_session(file, system, unsaved)
    if not files.is_record(session.autosave.files.known_contents[files.resolve_path(file)]):
        raise BadFile(f"{file} is a report. Open it with kit.load, and save it as JSON.")
    return session


def holds_fight(
    data: GameData, file: FilePath, encounter: Encounter[Any, Any], options: Mapping[str, object]
) -> bool:
    """Whether `data` is the requested fight. If it is another that was played, raise `BadFile`."""
    runner = data.runner
    differences = [
        f"{name}: {getattr(runner, name)} → {value}"
        for name, value in options.items()
        if value is not None and getattr(runner, name) != value
    ]
    if runner.encounter.system != encounter.system:
        differences = [f"system: {runner.encounter.system} → {encounter.system}"]
    elif not runner.read_only:
        differences += diff_encounters(runner.encounter, encounter)
    has_moves = any(step.paused for step in runner.tree.steps)
    if not (data.notes.items or runner.tree.log[-1].board.winner or has_moves):
        return not differences and not runner.read_only
    if differences:
        raise BadFile(
            f"{file} holds a playtest of another fight ({'; '.join(differences[:5])}), and was "
            "left alone. To start this fight, give another file name. To go on with that one, "
            "give Game only its file."
        )
    return True


def attach_file(session: Session, path: Path, *, share: bool) -> Session:
    """Return a session that saves to `path`. With `share`, one that is open takes over the data."""
    data = session.data
    if share and (peer := find_open_session(path)):
        settings = data.runner.settings
        settings.custom_bots = peer.runner.settings.custom_bots | settings.custom_bots
        settings.bind_bots()
        peer.autosave.files.known_contents |= session.autosave.files.known_contents
        session = peer
        session.set_data(data)
    data.journal = data.journal or Journal(infer_calls(data.runner), "")
    session.autosave.file, session.rerun = path, Rerun(session, data.journal)
    session.notify_listeners()
    OPEN_SESSIONS.add(session)
    register_cell_hooks(begin_cell, end_cell)
    return session


def start_file(
    session: Session, file: FilePath, dice: DiceMode | None, bots: Bots, *, replaces_file: bool
) -> Session:
    """Save a new game to `file`, which is empty unless `replaces_file`."""
    path, tracker = files.resolve_path(file), session.autosave.files
    if replaces_file:
        tracker.known_contents[path] = files.read_record_file(path)
    session.data.journal = Journal([], digest_settings(session, dice, bots), get_running_cell_id())
    path = tracker.save_without_overwrite(path, session.encoder.encode_record())
    return enter_running_cell(attach_file(session, path, share=replaces_file))


def resume_file(
    session: Session, file: FilePath, dice: DiceMode | None, bots: Bots, *, is_rerun: bool
) -> Session:
    """Go on saving a loaded game. With `is_rerun`, its recorded calls are expected again."""
    if session.runner.read_only:
        emit_warning(f"{file} is open read-only. {session.runner.read_only}")
        return session
    settings, digest = session.runner.settings, digest_settings(session, dice, bots)
    before = settings.dice, settings.bot_names
    settings.bind_bots(bots)
    recorded = session.data.journal
    # The same arguments again must not undo a later `set_dice` or `set_bots`.
    if not (is_rerun and recorded and recorded.settings == digest):
        if dice:
            settings.set_dice(dice)
        if bots is not None:
            settings.set_bots(bots)
    session = attach_file(session, files.resolve_path(file), share=True)
    if is_rerun and (journal := session.data.journal):
        journal.settings, journal.cursor = digest, 0
        journal.has_foreign_ids = journal.opening_cell_id not in {"", get_running_cell_id()}
    if (settings.dice, settings.bot_names) != before:
        session.play_from_head()
    elif session.autosave.error:
        session.commit_change()
    return enter_running_cell(session)


def save_session(session: Session, file: FilePath) -> None:
    path, autosave = files.resolve_path(file), session.autosave
    backup = autosave.files.save_with_backup(path, session.encoder.encode_record())
    if path == autosave.file:
        autosave.error = autosave.diversion = None
        session.notify_listeners()
    elif not backup and not session.runner.read_only and find_open_session(path):
        attach_file(load_session(path, type(session.runner.system)), path, share=True)
    if backup:
        emit_warning(f"{path.name} held another playtest or version, now kept as {backup.name}.")


def digest_settings(session: Session, dice: DiceMode | None, bots: Bots) -> str:
    return compute_digest(repr((dice, bots is None or get_bot_names(session.runner.system, bots))))


def get_running_cell_id() -> str:
    return run.cell.id if (run := get_running_cell()) else ""


def enter_running_cell(session: Session) -> Session:
    if session.rerun and (run := get_running_cell()):
        session.rerun.begin_cell(run)
    return session


def begin_cell(_: object) -> None:
    get_running_cell()  # starts the timer
    for session in list(OPEN_SESSIONS):
        enter_running_cell(session)


def end_cell(result: Any) -> None:
    for session in list(OPEN_SESSIONS):
        if session.rerun:
            session.rerun.end_cell(succeeded=result is None or result.success)
    TIMER.end_request()
