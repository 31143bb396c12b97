"""`turnkit simulate`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser("simulate", help="let bots play an encounter many times")
    add_argument = command.add_argument
    add_argument(
        "encounter", nargs="+", help="a scenario’s name or a TOML file; several make a series"
    )
    add_argument(
        "--fights", type=int, default=2000, metavar="N", help="the fight count (default: 2000)"
    )
    add_argument("--seed", type=int, default=1, metavar="N", help="the RNG seed (default: 1)")
    add_argument(
        "--workers", type=int, metavar="N", help="processes (default: all cores if it is long)"
    )
    add_argument("--party", metavar="BOT", help="the party’s bot: tactical or random")
    add_argument("--foes", metavar="BOT", help="the foes’ bot")
    add_argument(
        "--set", type=parse_assignment, action="append", default=[], metavar="NAME=VALUE",
        help="change a ruling or a number, as in foes.damage=3",
    )  # fmt: skip
    add_argument(
        "--sweep", type=parse_assignment, action="append", default=[], metavar="NAME=A,B,C",
        help="try each of some values; give it once or twice",
    )  # fmt: skip
    add_argument("--csv", type=Path, metavar="FILE", help="write the rows to a new file")
    command.set_defaults(run=run_simulation)


def parse_assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.rpartition("=")
    if not (name and separator and value):
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()


def run_simulation(args: Namespace) -> None:
    from kit import sim  # noqa: PLC0415
    from kit.views.tables import csv_text  # noqa: PLC0415

    if args.csv and args.csv.exists():
        raise ValueError(f"{args.csv} exists already. Name a new file.")
    if args.csv and not args.csv.parent.is_dir():
        raise ValueError(f"The --csv directory {args.csv.parent} does not exist.")
    settings = {
        "fights": args.fights,
        "seed": args.seed,
        "workers": args.workers,
        "bots": {"party": args.party, "foes": args.foes},
        "numbers": dict(args.set),
    }
    axes = {name: [value.strip() for value in values.split(",")] for name, values in args.sweep}
    if len(axes) < len(args.sweep):
        raise ValueError("Pass --sweep once per name, such as --sweep foes.damage=1,2,3.")
    source = args.encounter
    result = sim.sweep(source, axes, **settings) if axes else sim.simulate(source, **settings)
    print(result)
    if args.csv:
        args.csv.write_text(csv_text(result.to_frame()), encoding="utf-8", newline="")
    if result.interrupted:
        raise KeyboardInterrupt
