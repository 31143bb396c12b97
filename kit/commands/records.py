"""`turnkit report` and `turnkit check`."""

# ruff: noqa: PLC0415

import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kit.play.game import Game

OUTPUT_SUFFIXES = {
    "html": ".html",
    "markdown": ".md",
    "events": "-events.csv",
    "notes": "-notes.csv",
}


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    """Register the subcommands. Each sets `run`, which may raise ValueError or OSError."""
    command = add_parser("report", help="write a playtest as HTML, Markdown or CSV")
    command.add_argument("playtest", type=Path, help="a record, a report, or a folder of them")
    command.add_argument(
        "-o", "--output", type=Path, help="a file or a folder (default: beside the playtest)"
    )
    command.add_argument(
        "-f",
        "--format",
        type=str.lower,
        choices=OUTPUT_SUFFIXES,
        help="events and notes are CSV (default: as the output's name ends, or else html)",
    )
    command.add_argument(
        "--force", action="store_true", help="replace an existing file, unless it is a playtest"
    )
    command.set_defaults(run=export_reports)

    command = add_parser(
        "check",
        help="validate games, encounters and courses, and replay records under today's rules",
    )
    command.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="a file or a directory (default: each --game)",
    )
    command.set_defaults(run=check_files)


class ErrorCollector:
    """Prints each file's error and continues, so that the command fails only at the end."""

    def __init__(self) -> None:
        self.error_count = 0

    @contextmanager
    def capture_errors(self, path: Path) -> Iterator[None]:
        """Print the block's exception and warnings to stderr, and count the exception."""
        with warnings.catch_warnings(record=True) as caught_warnings:
            try:
                yield
            except Exception as error:
                self.error_count += 1
                message = f"{path}: {type(error).__name__}: {error}"
                if isinstance(error, OSError):
                    message = f"{error.filename or path}: {error.strerror}."
                print(error if isinstance(error, ValueError) else message, file=sys.stderr)
        for warning in caught_warnings:
            print(warning.message, file=sys.stderr)

    def exit_if_failed(self) -> None:
        if self.error_count:
            sys.exit(1)


def export_reports(args: Namespace) -> None:
    from kit.export import files as export_files
    from kit.export import frames as export_frames
    from kit.export.report import render_report
    from kit.export.summary import markdown
    from kit.play.serialization import load
    from kit.views import tables

    source, output = args.playtest.expanduser(), args.output and args.output.expanduser()
    errors = ErrorCollector()
    is_single_file = output and output.suffix and not output.is_dir()
    output_format = args.format or (infer_output_format(output) if is_single_file else "html")
    build_table = {
        "events": export_frames.build_events_frame,
        "notes": export_frames.build_notes_frame,
    }.get(output_format)
    paths = export_files.list_playtest_files(source, all_reports=bool(build_table))
    if is_single_file and source.is_dir() and not build_table:
        raise ValueError(f"Each playtest gets its own file, so {output} must be a directory.")

    def get_output_path(path: Path) -> Path:
        """Return the export path. It defaults to inside a directory `path`, or beside a file."""
        directory = output or (path if path.is_dir() else path.parent)
        return Path(
            output
            if is_single_file
            else directory / (path.resolve().stem + OUTPUT_SUFFIXES[output_format])
        )

    def write_output(path: Path, text: str) -> None:
        if path.suffix.lower() != ".html" and path.exists() and not args.force:
            hint = "exists already. Choose another name, or give --force to replace it."
            raise ValueError(f"{path} {hint}")
        path.parent.mkdir(parents=True, exist_ok=True)
        export_files.write_export(path, text, paths, force=args.force)
        print(f"Wrote {path}")

    def load_games() -> Iterator[tuple[Path, Game]]:
        for path in paths:
            game = None
            with errors.capture_errors(path):
                game = load(path)
            if game:
                if game.read_only:
                    print(f"{path} is exported as recorded. {game.read_only}", file=sys.stderr)
                yield path, game

    if build_table:
        frame = build_table((path.name, game) for path, game in load_games())
        if errors.error_count < len(paths):
            write_output(get_output_path(source), tables.csv_text(frame))
    else:
        for path, game in load_games():
            if source.is_dir() and get_output_path(path) == path:
                print(f"{path} is a report already.")
                continue
            with errors.capture_errors(path):
                write_output(
                    get_output_path(path),
                    render_report(game) if output_format == "html" else markdown(game),
                )
    errors.exit_if_failed()


def infer_output_format(output: Path) -> str:
    suffix = output.suffix.lower()
    if suffix == ".csv":
        return "notes" if output.stem.lower().endswith("notes") else "events"
    if suffix not in {".html", ".htm", ".md"}:
        raise ValueError(f"{output}: end the name in .html, .md or .csv, or give --format.")
    return "markdown" if suffix == ".md" else "html"


def check_files(args: Namespace) -> None:
    from kit.play.encounters import BadFile
    from kit.play.serialization import load

    if not args.files and not args.games:
        raise ValueError("check needs a file, a directory or --game.")
    errors = ErrorCollector()
    for input_path in args.files or args.games:
        paths: list[Path] = []
        with errors.capture_errors(input_path):
            path = input_path.expanduser()
            load_enclosing_game(path)
            paths = list_checkable_files(path) if path.is_dir() else [path]
        for path in paths:
            with errors.capture_errors(path):
                if path.suffix.lower() == ".toml":
                    print(f"{path}: {check_toml_file(path)}.")
                elif difference := load(path).read_only:
                    raise BadFile(f"{path}: {difference}")
                else:
                    print(f"{path}: replays as recorded.")
    errors.exit_if_failed()


def load_enclosing_game(path: Path) -> None:
    """Register the data-only game that `path` is or belongs to. Never run a `rules.py`."""
    from kit.catalog.directories import GAME_FILE, find_game_directory, read_game_file
    from kit.catalog.discovery import find_directory_game
    from kit.catalog.registry import get_registry, load_game
    from kit.play.encounters import BadFile
    from kit.play.registration import validate_game

    if not (path.is_dir() or path.suffix.lower() == ".toml"):
        return
    if not (directory := find_game_directory(path)):
        return
    if not (game := find_directory_game(directory)):
        if read_game_file(directory)[0].rules_class:
            raise BadFile(
                f"{path}: {GAME_FILE} names a class in rules.py. Pass --game {directory} to run it."
            )
        get_registry().add_game(game := load_game(directory))
    validate_game(game)


def check_toml_file(path: Path) -> str:
    """Describe a valid game, encounter or course. Raise `BadFile`, with a line for each mistake."""
    from kit.catalog.directories import find_game_directory
    from kit.lessons.course_check import is_course_data, iter_course_mistakes
    from kit.play.encounters import BadFile, encounter, parse_encounter_toml, read_encounter_file

    data = parse_encounter_toml(read_encounter_file(path), str(path))
    if path.name == "game.toml" and find_game_directory(path):
        return "a valid game"  # `load_enclosing_game` has validated it
    if not is_course_data(data):
        return f"a valid {encounter(path).system} encounter"
    if mistakes := list(iter_course_mistakes(data, path.parent)):
        raise BadFile("\n".join(f"{path}: {mistake}" for mistake in mistakes))
    return "a valid course"


def list_checkable_files(directory: Path) -> list[Path]:
    suffixes = {".toml", ".json", ".html"}
    paths = sorted(path for path in directory.glob("[!.]*") if path.suffix.lower() in suffixes)
    if (directory / "game.toml").is_file():
        paths += sorted(directory.glob("scenarios/[!.~]*.toml", case_sensitive=False))
        paths = [path for path in paths if path.name != "pyproject.toml"]
    if not paths:
        raise ValueError(
            f"{directory}: this directory holds no encounter, course, record or report."
        )
    return paths
