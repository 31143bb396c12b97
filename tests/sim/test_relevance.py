"""Results say when a change never came into play, and when it did."""

import pytest

import kit
from kit.catalog.discovery import get_system_type
from kit.cli import main
from kit.engine import Action, Rule, merge_rules
from kit.hosts.notebook.balance.changes import RulingEditor, build_variant
from kit.systems.alternating import Alternating

GENERIC = "generic/skirmish"
DUEL, CONFLICT, CARDS = "alternating/duel", "conflict-time/skirmish", "card-activations/skirmish"
NEVER_HEAL = kit.habit(never="heal")
# Ash always hits, and takes Birch down before Birch's first turn.
ONE_BLOW = kit.encounter(DUEL, party=[{"name": "Ash", "attack": "d20+50", "damage": 99}])
LAST_STAND = Rule("last-stand", "Last stand", "You shout at 999 Health.")


class Misspelt(Alternating):
    def resolve_atack(self, table, state, character, foe):
        foe.health = 0


class RarelyShouting(Alternating):
    rules = merge_rules(Alternating.rules, LAST_STAND)

    def take_turn(self, table, state, character):
        if character.health == 999:
            table.tell(LAST_STAND, "{} shouts.", character)
        super().take_turn(table, state, character)


class Unoffered(Alternating):
    actions = (*Alternating.actions, Action("shout", "Shout", LAST_STAND))


class Equivalent(Alternating):
    def who_is_next(self, table, state):
        return state.waiting[0]


def compare_with(source, variant, **settings):
    return kit.compare(source, {"Base": {}, "Changed": variant}, 20, **settings)


def assert_untested(result, expected_text):
    assert result.verdict.count("never came into play") == 1
    assert "“Changed” was not tested" in result.verdict
    assert any(expected_text in warning for warning in result.warnings), result.warnings
    assert "No difference" not in repr(result) + result._repr_html_()


@pytest.mark.parametrize(
    ("source", "variant", "expected_text"),
    [
        (ONE_BLOW, {"numbers": {"Birch.damage": 50}}, "“Birch.damage” never came into play"),
        (ONE_BLOW, {"numbers": {"Ash.health": 1}}, "“Ash.health” never came into play"),
        (ONE_BLOW, {"numbers": {"round_cap": 9}}, "“round_cap” never came into play"),
        (DUEL, Misspelt, "No fight called resolve_atack"),
        (DUEL, RarelyShouting, "No event cited its rule “Last stand”"),
        (DUEL, Unoffered, "option “shout” of Unoffered never came into play"),
        (CONFLICT, kit.habit("heal", when="Stress > 900"), "habit “heal” never came into play"),
        (DUEL, lambda choice: None, "always returned None"),
    ],
)
def test_unused_change_is_named(source, variant, expected_text):
    assert_untested(compare_with(source, variant), expected_text)


@pytest.mark.parametrize("ruling", ["healing_boxes", "healing_stress"])
def test_unused_ruling_is_named_in_every_result(ruling):
    expected_text = f"ruling “{ruling}” never came into play"
    assert_untested(
        compare_with(CONFLICT, {"rulings": {ruling: 7}}, bots=NEVER_HEAL), expected_text
    )
    assert expected_text in repr(kit.simulate(CONFLICT, 20, rulings={ruling: 7}, bots=NEVER_HEAL))
    result = kit.sweep(CONFLICT, {ruling: [5, 6, 7]}, 20, bots=NEVER_HEAL)
    assert result.verdict == f"“{ruling}” never came into play, so its values were not tested."
    assert expected_text in result._repr_html_()


@pytest.mark.parametrize(
    "variant",
    [
        {"numbers": {"Ash.damage": 100}},
        {"numbers": {"Birch.armor": 1}},
        Equivalent,
        {"bots": "random"},
    ],
)
def test_used_change_with_same_winners_is_not_called_unused(variant):
    result = compare_with(ONE_BLOW, variant)
    assert "“Changed” came into play, but every fight had the same winner" in result.verdict
    assert not result.warnings


def test_sweep_reports_used_axis_with_same_winners():
    result = kit.sweep(ONE_BLOW, {"Birch.armor": [1, 2], "Birch.damage": [1, 2]}, 20)
    assert "“Birch.armor” came into play, but changed no fight’s winner." in result.verdict
    assert "“Birch.damage” never came into play" in result.verdict


def test_unused_change_is_named_among_used_ones():
    result = compare_with(ONE_BLOW, {"numbers": {"Ash.damage": 100, "Birch.damage": 50}})
    assert "not tested" not in result.verdict
    assert [warning.split("”")[0] for warning in result.warnings] == [
        "Changed: The number “Birch.damage"
    ]


def test_command_names_unused_number(tmp_path, capsys):
    (path := tmp_path / "duel.toml").write_text(kit.play.encounters.to_toml(ONE_BLOW), "utf-8")
    main(["simulate", str(path), "--fights", "20", "--set", "Birch.damage=50"])
    assert "“Birch.damage” never came into play" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("skill", "is_used"),
    [({"damage": 30, "ranged": True}, True), ({"damage": 1, "cost": 9}, False)],
)
def test_added_card_is_named_only_if_unused(skill, is_used):
    base = kit.encounter(CARDS)
    party = [sheet.dump_set_fields() | {"deck": [*sheet.deck, "meteor"]} for sheet in base.party]
    result = compare_with(
        base, kit.encounter(base, cards={"meteor": {"skill": skill}}, party=party)
    )
    assert ("the card “meteor” never came into play" in result.verdict) != is_used
    assert bool(result.warnings) != is_used


def test_added_effect_that_nobody_has_is_named():
    base = kit.encounter("turn-effects/skirmish")
    effects = {"rot": {"name": "Rot", "when": "end", "does": "damage", "amount": 1}}
    changed = kit.encounter(base, effects=base.dump_set_fields()["effects"] | effects)
    assert_untested(compare_with(base, changed), "effect “rot” never came into play")
    rotting = {"encounter": changed, "numbers": {"foes.effects": {"rot": 1}}}
    assert not compare_with(base, rotting).warnings


def add_ability(ability):
    data = kit.encounter(GENERIC).dump_set_fields()
    data["abilities"]["meteor"] = ability
    data["party"][0]["abilities"].append("meteor")
    return kit.encounter(data)


def test_added_ability_is_named_only_if_unused():
    ability = {"cost": {"Actions": 1}, "on_success": [{"damage": 99}]}
    result = compare_with(GENERIC, add_ability(ability))
    assert result["Changed"].taken("meteor") > 0
    assert "meteor" not in " ".join([result.verdict, *result.warnings])
    changed = add_ability(ability | {"requires": "brawn > 99"})
    expected_text = "ability “meteor” never came into play"
    assert_untested(compare_with(GENERIC, changed), expected_text)
    assert expected_text in repr(kit.simulate(changed, 20))
    result = kit.sweep(changed, {"abilities.meteor.uses": [1, 2]}, 20)
    assert "“abilities.meteor.uses” never came into play" in result.verdict


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Warden.brawn", 9),
        ("stats.guard", 19),
        ("abilities.mend.uses", 1),
        ("abilities.hit.cost.Actions", 2),
        ("abilities.shoot.on_success.1.damage", "3d6"),
        ("effects.venom.lasts", 5),
        ("meters.Actions.maximum", 4),
        ("turn_order", "popcorn"),
    ],
)
def test_numbers_reach_content(name, value):
    result = compare_with(GENERIC, {"numbers": {name: str(value)}})
    run = result["Changed"]
    assert str(kit.sim.numbers_of(run.encounter)[name]) == str(value)
    assert run.fired != result["Base"].fired
    assert not result.warnings
    assert run.game(3).winner == run.to_frame().winner[3]
    assert kit.sweep(GENERIC, {name: [value]}, 20)[value].fired == run.fired


def test_ruling_of_another_turn_order_is_named():
    result = compare_with(GENERIC, {"rulings": {"fast_penalty": 2}})
    assert_untested(result, "ruling “fast_penalty” never came into play")


@pytest.mark.parametrize(
    ("name", "expected_text"),
    [
        ("abilities.mned.uses", "entry of abilities “mned”. Did you mean “mend”"),
        ("abilities.mend.usse", "Did you mean “uses”"),
        ("abilities.mend.on_success.9.heal", "Choose from: 1, 2"),
        ("abilities.mend.uses.x", "has no keys"),
        ("abilities.mend.cost.Mana", "Mana"),
        ("stats.gaurd", "Did you mean “guard”"),
        ("abilites.mend.uses", "Did you mean “abilities”"),
    ],
)
def test_unknown_content_number_is_refused(name, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        kit.simulate(GENERIC, 1, numbers={name: 1})


def test_balance_editor_offers_content_numbers():
    encounter = kit.encounter(GENERIC)
    editor = RulingEditor(encounter, get_system_type(encounter))
    editor.set_selection("what", "abilities.mend.uses")
    change = editor.parse_change({"value": "1"})
    assert change.description == "abilities > mend > uses: 2 → 1"
    run = kit.simulate(encounter, 1, **build_variant([change], encounter))
    assert run.encounter.abilities["mend"].uses == 1


def test_blank_card_is_not_called_unused():
    assert not kit.simulate("card-activations/sparring", 20).warnings
