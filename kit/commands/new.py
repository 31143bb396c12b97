"""`turnkit new`: write a small working game directory from the files in `templates/`."""

# ruff: noqa: PLC0415

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from string import Template

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
DEFAULT_BASE = "generic"


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    command = add_parser("new", help="write a small working game to a new directory")
    command.add_argument(
        "directory", metavar="NAME", type=Path, help="the directory, whose name is the game’s id"
    )
    command.add_argument(
        "--base", default=DEFAULT_BASE, metavar="SYSTEM", help="its system (default: %(default)s)"
    )
    command.add_argument(
        "--python", action="store_true", help="add rules.py, and a test of its conformance"
    )
    command.set_defaults(run=create_game_directory)


def create_game_directory(args: Namespace) -> None:
    from kit.catalog.directories import normalize_game_id

    directory = args.directory.expanduser()
    game_id = normalize_game_id(directory.resolve().name)
    if directory.exists() and (not directory.is_dir() or any(directory.glob("[!.]*"))):
        raise ValueError(f"{directory} exists already, and is not empty. Choose another name.")
    for name, text in render_game_files(game_id, args.base, has_rules=args.python).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        with (directory / name).open("x", encoding="utf-8") as file:
            file.write(text)
        print(f"Wrote {directory / name}")
    argument = shlex.quote(str(directory))
    option = f"--game {argument}"
    commands = {
        "Play it": f"turnkit {option}",
        "Simulate it": f"turnkit simulate {game_id}/skirmish {option}",
        "Check your edits": f"turnkit check {option}",
    } | ({"Test its rules": f"pytest {argument}"} if args.python else {})
    print("", *(f"{label + ':':18}{command}" for label, command in commands.items()), sep="\n")


def render_game_files(game_id: str, base_id: str, *, has_rules: bool) -> dict[str, str]:
    """Return the text of each file of a new game, by relative path."""
    from kit.catalog.registry import SYSTEM_ENTRIES
    from kit.engine.model import get_matching_value

    base = get_matching_value(base_id, SYSTEM_ENTRIES, "bundled system")
    class_name = format_class_name(game_id)
    values = {
        "id": game_id,
        "title": game_id.replace("-", " ").capitalize(),
        "base": base.id,
        "base_class": base.system_type.__name__,
        "base_module": f"kit.systems.{base.id.replace('-', '_')}",
        "class_name": class_name,
        "rules_line": f'rules_class = "{class_name}"  # in rules.py\n' * has_rules,
    }

    def render_template(name: str) -> str:
        path = TEMPLATE_DIRECTORY / f"{name}.template"
        return Template(path.read_text(encoding="utf-8")).substitute(values)

    files = {"game.toml": render_template("header.toml")}
    if base.id == DEFAULT_BASE:
        files["game.toml"] += render_template("content.toml")
        files["scenarios/skirmish.toml"] = render_template("skirmish.toml")
        files["course.toml"] = render_template("course.toml")
    else:
        files["game.toml"] += render_template("rulings.toml") + format_default_rulings(base.id)
        scenario = base.list_scenario_files()[f"{base.id}/skirmish"].read_text(encoding="utf-8")
        files["scenarios/skirmish.toml"] = re.sub(r"(?m)^system = .*\n", "", scenario)
    if has_rules:
        files["rules.py"] = render_template("rules.py")
        files[f"test_{game_id.replace('-', '_')}.py"] = render_template("test.py")
    return files


def format_class_name(game_id: str) -> str:
    """Return an identifier such as "EmberGateRules", which no bundled class has."""
    words = re.findall(r"[A-Za-z0-9]+", game_id)
    name = "".join(word.capitalize() for word in words) + "Rules"
    return name if name.isidentifier() else f"Game{name}"


def format_default_rulings(system_id: str) -> str:
    """Return a commented TOML line for each ruling of `system_id`, with its default value."""
    import tomli_w

    from kit.play.encounters import encounter

    lines = []
    for setting in encounter(f"{system_id}/skirmish").rulings.list_settings():
        choices = f" ({', '.join(setting.choices)})" if setting.choices else ""
        assignment = tomli_w.dumps({setting.name: setting.default}).strip()
        lines.append(f"# {assignment}  # {setting.title}{choices}\n")
    return "".join(lines)
