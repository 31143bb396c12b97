"""The `turnkit` command. Each subcommand imports lazily, to minimize startup time."""

# ruff: noqa: PLC0415

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from kit.commands import games, new, records, simulate
from kit.hosts.server import MAX_VISITORS


def run_server(args: Namespace) -> None:
    from kit.hosts.server.voila_app import serve_notebooks

    games.export_games(args.games)
    serve_notebooks(args.port, browser=not args.no_browser, visitors=args.visitors)


def open_notebooks(args: Namespace) -> None:
    from jupyterlab.labapp import LabApp

    from kit.hosts.server.copies import copy_notebooks

    games.export_games(args.games)
    directory = args.directory.expanduser().resolve()
    for existing_path in copy_notebooks(directory):
        print(f"Kept your {existing_path.name}. Rename or delete it to get a fresh copy.")
    print(f"The notebooks are in {directory}", flush=True)
    options = [f"--ServerApp.root_dir={directory}", "--LabApp.default_url=/lab/tree/start.ipynb"]
    options += [
        "--ServerApp.kernel_websocket_connection_class=kit.hosts.server.voila_app.NoDelayConnection"
    ]
    options += ["--no-browser"] if args.no_browser else []
    options += [f"--port={args.port}", "--ServerApp.port_retries=0"] if args.port else []
    LabApp.launch_instance([*options, "--allow-root"])  # type: ignore[no-untyped-call]


def parse_port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def build_parser() -> ArgumentParser:
    server_parser = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    server_parser.add_argument("--port", type=parse_port, help="the port to serve on")
    server_parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    parser = ArgumentParser(
        prog="turnkit",
        description="Learn and playtest tabletop-RPG turn systems. With no command, opens the app.",
        parents=[server_parser],
        suggest_on_error=True,
    )
    parser.add_argument(
        "--visitors",
        type=int,
        default=MAX_VISITORS,
        help="how many pages may be open at once (default: %(default)s)",
    )
    subparsers = parser.add_subparsers(title="commands")

    command = subparsers.add_parser(
        "notebooks",
        parents=[server_parser],
        help="copy the notebooks out and open them in JupyterLab",
    )
    command.add_argument(
        "directory", metavar="folder", nargs="?", type=Path, default=Path("turnkit-notebooks")
    )
    command.set_defaults(run=open_notebooks)
    records.add_commands(subparsers.add_parser)
    simulate.add_commands(subparsers.add_parser)
    new.add_commands(subparsers.add_parser)
    games.add_game_option(parser, "leading_games")  # a subcommand would overwrite a shared `dest`
    for command in subparsers.choices.values():
        games.add_game_option(command, "games")
    return parser


def main(argv: list[str] | None = None) -> None:
    defaults = Namespace(run=run_server, port=None, no_browser=False, games=[])
    args = build_parser().parse_args(argv, defaults)
    try:
        args.games = games.register_games(
            args.leading_games + args.games, validates_scenarios=args.run is not records.check_files
        )
        args.run(args)
    except (OSError, ValueError) as error:
        sys.exit(f"turnkit: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
