"""Playtest file discovery, and export writing with overwrite protection."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from kit.play import files
from kit.play.encounters import BadFile
from kit.play.files import FilePath
from kit.play.notices import emit_warning
from kit.play.records.schema import MAX_RECORD_BYTES, RECORD_SCRIPT_TAG, Record, parse_record


def is_report(content: bytes) -> bool:
    return (
        content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
        and RECORD_SCRIPT_TAG.encode() in content
    )


def list_playtest_files(source: FilePath, *, all_reports: bool = False) -> list[Path]:
    """Return `[source]` for a file, or the records and reports in a directory.

    A report with the same stem as a record is omitted, unless `all_reports` is set.
    """
    source = Path(source).expanduser()
    if not source.is_dir():
        return [source]
    entries = sorted(path for path in source.iterdir() if not path.name.startswith("."))
    records = [path for path in entries if path.suffix.lower() == ".json"]
    stems = {path.stem for path in records}
    reports = [
        path
        for path in entries
        if path.suffix.lower() == ".html"
        and (path.stem not in stems or (all_reports and is_report(files.read_record_file(path))))
    ]
    if not records and not reports:
        raise BadFile(f"{source}: the directory has no record (.json) or report (.html).")
    return sorted(records + reports)


def write_export(
    path: FilePath, text: str, sources: Iterable[Path] = (), *, force: bool = False
) -> None:
    """Write `text` to `path` atomically. `sources` are the export's input files.

    A report replaces a report, which is backed up as `.bak` if data would be lost. `force` allows
    overwriting any other file, except a source or a playtest.
    """
    target, content = files.resolve_path(path), text.encode()
    if len(content) > MAX_RECORD_BYTES and is_report(content):
        raise BadFile(
            f"{path}: this report would pass {MAX_RECORD_BYTES:,} bytes, "
            f"and could not be opened again. "
            "Save the record, or export Markdown."
        )
    with files.lock_file(target):
        if existing := files.read_record_file(path) if target.exists() else b"":
            if any(source.exists() and source.samefile(target) for source in sources):
                raise make_overwrite_error(path, "is this playtest’s own file")
            if existing == content:
                return
            if is_report(existing) and is_report(content):
                back_up_unless_subset(target, existing, content)
            elif files.is_record(existing) or is_report(existing):
                raise make_overwrite_error(path, "holds a playtest")
            elif not force:
                raise make_overwrite_error(path, "exists already")
        files.FileTracker().write_file(target, content)


def make_overwrite_error(path: FilePath, reason: str) -> BadFile:
    return BadFile(f"{path} {reason}, so it was left alone. Choose another name.")


def back_up_unless_subset(target: Path, old: bytes, new: bytes) -> None:
    """Back up `target` unless report `new` contains every step and note of report `old`."""
    try:
        if set(iter_record_items(parse_record(old, target.name))) <= set(
            iter_record_items(parse_record(new, target.name))
        ):
            return
    except BadFile:
        pass  # corrupt or in a newer format, so its content is unknown
    backup_path = files.create_backup(target, old)
    emit_warning(f"{target.name} held other steps or notes, and is now kept as {backup_path.name}.")


def iter_record_items(record: Record) -> Iterator[object]:
    """Yield a hashable key for the setup, each step and each note of `record`."""
    yield record.seed, repr(record.encounter)
    for index, step in enumerate(record.steps):
        yield index, step.parent, step.key, step.value, repr(step.override)
    for note in record.notes:
        yield note.text, note.tags, note.author, note.step, note.event
