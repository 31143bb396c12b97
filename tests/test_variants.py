"""A variant's previews, cited rules and added options."""

import json

import pytest

import kit
from kit.catalog.discovery import load_system_type
from kit.engine import Action, Dice, Rule, merge_rules
from kit.engine.previews import WITHHELD_PREVIEW
from kit.systems.alternating import Alternating
from kit.systems.alternating.options import ATTACK, WHAT_NOW

ATTACK_STEPS = {
    "alternating": "resolve_attack",
    "action-points": "resolve_hit",
    "card-activations": "resolve_hit",
    "clash": "roll_opposed_test",
    "conflict-time": "roll_attack",
    "turn-effects": "deal_damage",
}
SHOUTING = Rule("shouting", "Shouting", "You may shout.")
SHOUT = Action("shout", "Shout", SHOUTING)


def create_variant(system_id, **attributes):
    return type("Variant", (load_system_type(system_id),), attributes)


def get_attack_preview(system_type):
    """Return the preview of the first allowed attack in a skirmish."""
    game = kit.Game(f"{system_type.id}/skirmish", seed=1, system=system_type)
    while True:
        options = [option for option in game.pending.options if not option.refusal]
        for option in options:
            if option.id.startswith(("attack:", "strike:")):
                return option.detail
        game.choose(options[0].id)


@pytest.mark.parametrize(
    ("system_id", "helper_name", "result", "expected_text"),
    [
        ("alternating", "get_attack_numbers", (Dice(1, 4), 4, Dice(3, 6)), "25% to hit · d4 · 3d6"),
        ("action-points", "get_required_roll", -50, "100% to hit"),
        ("action-points", "get_attack_dice", Dice(1, 4, -50), "Cannot hit"),
        ("action-points", "calculate_damage", 999, "→ 0 on a hit"),
        ("card-activations", "calculate_health_loss", 77, "77 damage"),
        ("clash", "build_test_dice", Dice(1, 6), "50% to hit"),
        ("clash", "get_damage_dice", Dice(7, 4), "7d4 damage"),
        ("conflict-time", "get_success_level", 2, "100% to hit"),
        ("conflict-time", "get_power_dice", Dice(1, 4, 50), "100% to hit · d4+50"),
        ("conflict-time", "calculate_damage", 77, "77+ damage"),
        ("turn-effects", "get_damage_dice", Dice(1, 4, 500), "100% to take them down · d4+500"),
        ("turn-effects", "split_damage", (0, 0, 0), "Cannot reach Health"),
    ],
)
def test_preview_follows_overridden_helper(system_id, helper_name, result, expected_text):
    variant = create_variant(system_id, **{helper_name: lambda *_: result})
    assert expected_text in get_attack_preview(variant)
    assert expected_text not in get_attack_preview(load_system_type(system_id))
    variants = {"Base": {}, "Variant": variant}
    base_run, run = kit.compare(f"{system_id}/skirmish", variants, 5).runs.values()
    assert run.fired != base_run.fired


def test_declaration_preview_follows_allowance():
    variant = create_variant("conflict-time", get_allowance=lambda *_: (2, 3, 0))
    options = kit.Game("conflict-time/skirmish", system=variant).pending.options
    assert options[0].detail == "Act early · 2 Actions · 3 Minor"


@pytest.mark.parametrize(("system_id", "step_name"), ATTACK_STEPS.items())
def test_preview_is_withheld_for_overridden_step(system_id, step_name):
    base = load_system_type(system_id)
    step = {step_name: lambda *args: getattr(base, step_name)(*args)}
    assert get_attack_preview(create_variant(system_id, **step)) == WITHHELD_PREVIEW
    safe_variant = create_variant(system_id, preview_safe_steps=(step_name,), **step)
    assert get_attack_preview(safe_variant) == get_attack_preview(base)


def test_dispatch_step_keeps_preview_only_if_it_delegates_the_action():
    class Delegating(Alternating):
        def take_turn(self, table, state, character):
            super().take_turn(table, state, character)

    class Inlining(Alternating):
        def take_turn(self, table, state, character):
            action, foe, _ = table.ask(character, WHAT_NOW, self.turn_menu)
            if action is ATTACK:
                foe.health = 0

    assert get_attack_preview(Delegating) == get_attack_preview(Alternating)
    assert get_attack_preview(Inlining) == WITHHELD_PREVIEW


@pytest.mark.parametrize("system_id", ATTACK_STEPS)
def test_replaced_rules_are_cited_everywhere(system_id, tmp_path):
    base_rules = load_system_type(system_id).rules
    replacements = [Rule(rule.id, rule.title, f"Replaced {rule.id}.") for rule in base_rules]
    variant = create_variant(system_id, rules=merge_rules(base_rules, *replacements))
    game = kit.Game(f"{system_id}/skirmish", seed=1, system=variant, dice="typed")
    cited_rules = set()
    for _ in range(40):
        if not (decision := game.pending):
            break
        cited_rules |= {decision.rule, *(option.rule for option in decision.options)}
        refusals = [option.refusal for option in decision.options]
        refusals.append(game.why_not(game.state.characters[-1].name, "unknown"))
        cited_rules |= {refusal.rule for refusal in refusals if refusal}
        game.choose(next(option.id for option in decision.options if not option.refusal))
    cited_rules |= {event.rule for event in game.log}
    assert cited_rules & set(replacements)
    assert not cited_rules & set(base_rules)
    assert replacements[0].text in kit.rules(variant).markdown()
    game.save(path := tmp_path / "game.json")
    recorded_texts = {rule["text"] for rule in json.loads(path.read_text("utf-8"))["rules"]}
    assert recorded_texts >= {rule.text for rule in replacements}
    assert kit.load(path, system=variant).log == game.log


class ShoutingTable:
    """Forwards to `table`, and adds SHOUT to each of a turn's menus."""

    def __init__(self, table):
        self.table = table

    def __getattr__(self, name):
        return getattr(self.table, name)

    def ask(self, actor, question, menu):
        def build_menu(state, actor):
            return [*menu(state, actor), (SHOUT, None, None)]

        while (move := self.table.ask(actor, question, build_menu))[0] is SHOUT:
            self.table.tell(SHOUTING, "{} shouts.", actor)
        return move


@pytest.mark.parametrize("system_id", ATTACK_STEPS)
def test_inherited_tactical_bot_uses_added_option(system_id):
    base, source = load_system_type(system_id), f"{system_id}/skirmish"
    variant = create_variant(
        system_id,
        rules=merge_rules(base.rules, SHOUTING),
        take_turn=lambda self, table, *args: base.take_turn(self, ShoutingTable(table), *args),
    )
    for bots in "tactical", lambda choice: None, kit.habit("shout", when=lambda choice: False):
        assert kit.simulate(source, 4, system=variant, bots=bots).taken("shout") > 0
    game = kit.Game(source, seed=1, system=variant, bots="tactical")
    assert game.winner
    assert SHOUTING in {event.rule for event in game.log}


@pytest.mark.parametrize("source", kit.scenarios())
def test_inherited_tactical_bot_is_unchanged_without_added_options(source):
    variants = {"Base": {}, "Empty": create_variant(source.partition("/")[0])}
    base_run, run = kit.compare(source, variants, 10).runs.values()
    assert run.to_frame().equals(base_run.to_frame())
    assert run.options == base_run.options


def test_ability_preview_is_withheld_for_overridden_damage_step():
    def list_details(system_type):
        game = kit.Game("generic/reference", system=system_type)
        return [option.detail for option in game.pending.options]

    assert WITHHELD_PREVIEW in list_details(create_variant("generic", deal_ability_damage=print))
    assert WITHHELD_PREVIEW not in list_details(create_variant("generic"))
