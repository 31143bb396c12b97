"""Helpers that several test modules share."""

from typing import get_args

import kit
from kit.catalog.discovery import load_system_type
from kit.systems import REGISTRY
from kit.testing.random_play import apply_random_override as apply_random_override
from kit.testing.random_play import generate_random_rulings as generate_random_rulings
from kit.testing.random_play import iter_random_play as iter_random_play
from kit.testing.random_play import list_allowed_options as list_allowed_options
from kit.testing.random_play import pick_override as pick_override
from kit.testing.random_play import run_bot_fight as run_bot_fight
from kit.testing.random_play import take_snapshot as take_snapshot

SYSTEMS = list(REGISTRY)
# Each of these is one game, and has a record of format 1. Any generic encounter is its own game.
CODED_SYSTEMS = [system for system in SYSTEMS if system != "generic"]


def list_scenarios(system):
    return [name for name in kit.scenarios() if name.startswith(f"{system}/")]


def play_inputs(game, *inputs):
    """Submit each of `inputs`: an option id, a die face or a tuple of faces. Return `game`."""
    for value in inputs:
        if isinstance(value, str):
            game.choose(value)
        else:
            game.enter(*(value if isinstance(value, tuple) else [value]))
    return game


def find_uncited_rules(system, seeds=range(12)):
    """Return the ids of rules that no event or refusal cites in random play of any scenario."""
    uncited_ids = {rule.id for rule in load_system_type(system).rules}
    for seed in seeds:
        for scenario in list_scenarios(system):
            game = kit.Game(scenario, seed=seed)
            for _ in iter_random_play(game, seed):
                uncited_ids -= {
                    option.refusal.rule.id for option in game.pending.options if option.refusal
                }
            uncited_ids -= {event.rule.id for event in game.log}
    return uncited_ids


def get_ruling_choices(system, name):
    """Return the literal values in the type annotation of the ruling `name`."""
    rulings = type(kit.encounter(f"{system}/skirmish").rulings)
    return get_args(rulings.model_fields[name].annotation)


def send_click(widget, action, value="", **overrides):
    """Send `widget` the message that its page would. `overrides` replace keys of the message."""
    message = {"do": action, "value": value, "revision": widget.controller.revision} | overrides
    widget._handle_custom_msg(message, [])


def iter_widgets(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from iter_widgets(child)


def list_controller_widgets(widget):
    return [child for child in iter_widgets(widget) if hasattr(child, "controller")]


def send_action(widget, action, value="", /, **fields):
    """Click in the last widget under `widget` that handles `action`. Return any error."""
    widgets = list_controller_widgets(widget)
    target = [child for child in widgets if child.controller.find_handler(action)][-1]
    send_click(target, action, value, fields=fields)
    return target.controller.error


def get_html(widget):
    """Return the HTML of `widget` and of every widget under it."""
    widgets = list_controller_widgets(widget)
    return "\n".join(line for child in widgets for line in child.view["lines"])
