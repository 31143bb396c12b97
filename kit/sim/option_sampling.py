"""The options of an encounter, from the system's declared actions and from sample fights."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kit.bots.inherited import get_named_bot
from kit.catalog.discovery import SystemType, get_system_type
from kit.engine import (
    SIDES,
    Action,
    Actor,
    Encounter,
    Move,
    Question,
    Side,
    System,
    normalize_key,
    random,
    require_match,
)
from kit.engine.actions import iter_system_actions
from kit.engine.bot_table import BotTable
from kit.engine.questions import Menu, format_option_id
from kit.engine.rng import KeyedRng
from kit.play import encounters
from kit.play.deadline import add_deadline_check, get_deadline_check

MAX_SAMPLE_FIGHTS = 64
MAX_SAMPLE_DECISIONS = 4000  # per bot; reaching it ends the sampling


class MenuRecordingTable(BotTable):
    __slots__ = ("recorded_menus",)
    recorded_menus: list[tuple[Side, list[Move]]]

    def ask[A: Actor](self, actor: A, question: Question, menu: Menu[Any, A]) -> Move:
        self.recorded_menus.append((actor.side, list(menu(self.state, actor))))
        return super().ask(actor, question, menu)


def sample_menus(
    system: System[Any, Any], encounter: Encounter[Any, Any]
) -> Iterator[tuple[Side, list[Move]]]:
    """Yield each menu of sample fights, which alternate between the random and tactical bots."""
    tables = [
        MenuRecordingTable(dict.fromkeys(SIDES, bot), system)
        for bot in (random, get_named_bot(system, "tactical"))
    ]
    rng, roster = KeyedRng("survey", 0), list(encounter.iter_characters())
    advance_fight = add_deadline_check(system.advance_fight, get_deadline_check())
    for fight_index in range(MAX_SAMPLE_FIGHTS):
        table = tables[fight_index % 2]
        state = system.create_state(encounter, roster)
        table.bind_fight(state, rng, fight_index, {})
        while state.stage != "over":
            table.recorded_menus = []
            advance_fight(table, state)
            yield from table.recorded_menus
            if table.decision_count > MAX_SAMPLE_DECISIONS:
                return


def resolve_option_ids(
    system: System[Any, Any], legs: Sequence[Encounter[Any, Any]], names: Sequence[str]
) -> list[str]:
    """Return the option id that each of `names` matches. Raise ValueError for an unknown name.

    Sample fights of `legs` are played only while some name is unmatched.
    """
    known_ids = {action.id for action in iter_system_actions(type(system))}
    unmatched_keys = set(map(normalize_key, names)) - set(map(normalize_key, known_ids))
    menus = (moves for leg in legs for _, moves in sample_menus(system, leg))
    while unmatched_keys and (moves := next(menus, None)):
        new_ids = {
            id_ for move in moves for id_ in (move[0].id, format_option_id(move))
        } - known_ids
        known_ids |= new_ids
        unmatched_keys -= set(map(normalize_key, new_ids))
    return [
        require_match(
            name, [id_ for id_ in sorted(known_ids) if ":" in name or ":" not in id_], "option"
        )
        for name in names
    ]


class HabitMenu(NamedTuple):
    """The valid arguments of `habit` for one encounter."""

    options: dict[Side, dict[str, str]]  # labels by option id
    meters: list[str]
    characters: dict[Side, list[str]]


def habit_menu(
    source: encounters.EncounterSource, *, system: SystemType | None = None
) -> HabitMenu:
    """Return the options that each side can choose between, and the meter and character names.

    >>> menu = habit_menu("conflict-time/skirmish")
    >>> menu.options["party"]["slow"], menu.meters[0]
    ('Slow Turn', 'Stress')
    """
    encounter = encounters.encounter(source, variant=system)
    system_type = get_system_type(encounter)
    options: dict[Side, dict[str, str]] = {side: {} for side in SIDES}
    for side, moves in sample_menus(system_type(), encounter):
        allowed_actions = {action.id: action for action, _, refusal in moves if refusal is None}
        for action in allowed_actions.values() if len(allowed_actions) > 1 else ():
            if action.id not in options[side]:
                options[side][action.id] = format_action_label(action)
    characters = {side: [sheet.name for sheet in getattr(encounter, side)] for side in SIDES}
    return HabitMenu(options, [meter.name for meter in system_type.meters], characters)


def format_action_label(action: Action) -> str:
    """Return `action.label`, or a label derived from `action.id` if it has format fields."""
    return action.id.replace("-", " ").capitalize() if "{" in action.label else action.label
