"""Guarantees for user-defined `System` subclasses."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

import kit
from kit.engine import Action, Meter
from kit.engine.state import clone_state
from kit.systems.alternating import Alternating
from kit.systems.alternating import rulebook as book
from kit.systems.alternating.options import WHAT_NOW
from kit.systems.alternating.pieces import Fighter
from tests.support import play_inputs, take_snapshot

RAGE = Meter("Rage", "rage")


@dataclass(slots=True, eq=False)
class Berserker(Fighter):
    rage: int = 0
    grudges: list = field(default_factory=list)
    memory: deque = field(default_factory=deque)


class Raging(Alternating):
    character_type = Berserker
    meters = (*Alternating.meters, RAGE)

    def resolve_attack(self, table, state, character, foe):
        foe.grudges.append(character)
        foe.memory.append(character)
        table.change(foe, RAGE, 1, book.TO_HIT, "{} is provoked", foe)
        super().resolve_attack(table, state, character, foe)


def test_clone_copies_subclass_fields_and_remaps_character_references():
    state = play_inputs(kit.Game("alternating/duel", system=Raging, seed=1), "attack:Birch").state
    ash, birch = clone_state(state).characters
    assert (birch.rage, birch.grudges, list(birch.memory)) == (1, [ash], [ash])
    assert ash is not state.characters[0]
    assert ash.sheet is state.characters[0].sheet
    birch.grudges.clear()
    assert state.characters[1].grudges


def test_custom_meter_is_reported_incremented_once_and_reset_by_restart():
    game = play_inputs(
        kit.Game("alternating/duel", system=Raging, dice="typed"), "attack:Birch", 20, 1
    )
    assert game.meters("Birch") == {"Health": 17, "Rage": 1}
    assert len(game.state.characters[1].grudges) == 1
    game.restart()
    assert game.meters("Birch") == {"Health": 20, "Rage": 0}


def test_suppressing_exception_does_not_catch_pause():
    class ExceptionSuppressing(Alternating):
        def take_turn(self, table, state, character):
            with suppress(Exception):
                super().take_turn(table, state, character)

    game = kit.Game("alternating/duel", system=ExceptionSuppressing)
    assert (game.round, game.pending.who) == (1, "Ash")


class BrokenRule(Alternating):
    def settle(self, table, state, character):
        if character.health < 20:
            raise ZeroDivisionError


class BrokenPreview(Alternating):
    def preview(self, state, character, action, target):
        return str(1 // (character.health // 20))


@pytest.mark.parametrize("system", [BrokenRule, BrokenPreview])
def test_an_exception_in_rule_code_leaves_the_game_unchanged(system):
    game = play_inputs(
        kit.Game("alternating/duel", system=system, dice="typed"), "attack:Birch", 20
    )
    expected = take_snapshot(game), game.revision, len(game.tree.steps)
    with pytest.raises(ZeroDivisionError):
        game.enter(4)
    assert (take_snapshot(game), game.revision, len(game.tree.steps)) == expected
    assert game.state.characters[1].health == 20
    game.undo()
    assert play_inputs(game, 1).pending.who == "Birch"


def test_infinite_question_loop_raises_repeat_limit_error():
    class InfiniteLoop(Alternating):
        def take_turn(self, table, state, character):
            while True:
                table.ask(character, WHAT_NOW, self.turn_menu)

    with pytest.raises(RuntimeError, match="infinite loop"):
        kit.Game("alternating/duel", system=InfiniteLoop, bots="random")


def test_character_type_supports_default_dataclass_equality():
    @dataclass
    class Rival(Fighter):
        rival: Fighter | None = None

    class Feuding(Alternating):
        character_type = Rival

        def resolve_attack(self, table, state, character, foe):
            character.rival = foe
            super().resolve_attack(table, state, character, foe)

    baseline = kit.Game("alternating/skirmish", seed=1, bots="tactical")
    assert (
        kit.Game("alternating/skirmish", seed=1, bots="tactical", system=Feuding).log
        == baseline.log
    )


TAUNT = Action("taunt", "Taunt", book.TO_HIT)


def test_action_ids_include_undeclared_actions_only_if_the_class_declares_none():
    class Undeclared(Alternating):
        def turn_menu(self, state, character):
            return [(TAUNT, None, None)]

    class Declared(Alternating):
        actions = Alternating.actions

    encounter = kit.encounter("alternating/duel")
    base_ids = Alternating().get_action_ids(encounter)
    assert "attack" in base_ids
    assert "taunt" not in base_ids
    assert Undeclared().get_action_ids(encounter) >= base_ids | {"taunt"}
    assert Declared().get_action_ids(encounter) == base_ids


class Reversed(Alternating):
    def who_is_next(self, table, state):
        return state.waiting[-1]


def test_encounter_propagates_its_system_type_to_every_feature(tmp_path):
    game = kit.Game("alternating/duel", system=Reversed, seed=1)
    encounter = game.encounter
    game.choose("attack:Ash")
    lesson = kit.Lesson.cut(game, game.steps[0], goal="Hit.", win="Ash: Health < 20")
    game.end("party")
    kit.Game(encounter, seed=1, file=tmp_path / "a.json").note("Hm")
    app = kit.Playtest(encounter)
    games = [
        kit.Game(encounter),
        kit.Game(encounter, seed=1, file=tmp_path / "a.json"),
        kit.Game(kit.encounter(encounter, title="Renamed"), rulings={"first": "party"}),
        kit.Game(game.next_fight("alternating/duel")),
        kit.Course(lesson).game,
        kit.Game(app.form.value),
        kit.Game(kit.Playtest("alternating/duel", system=Reversed).form.value),
        app._load_record((tmp_path / "a.json").read_bytes(), "a.json"),
        kit.simulate(encounter, 2).game(0),
        kit.sweep(encounter, {"Ash.health": [5]}, fights=2)[5].game(0),
    ]
    assert [type(variant_game.system) for variant_game in games] == [Reversed] * len(games)
    assert kit.Balance(encounter).picker.system is Reversed
    assert type(kit.Game(encounter, system=Alternating).system) is Alternating
