"""A ruling that Turnkit chose is never displayed with the origin "book"."""

import re

import pytest
from markupsafe import escape

import kit
from kit.catalog.discovery import load_system_type
from kit.systems import REGISTRY
from kit.views.rules import ORIGIN_TEXTS, render_rule_explanation

CHOICE_SETTINGS = [
    pytest.param(system, setting, id=f"{system}-{setting.name}")
    for system in REGISTRY
    for setting in kit.encounter(f"{system}/skirmish").rulings.list_settings()
    if setting.choices and setting.value == setting.default
]


@pytest.mark.parametrize(("system", "setting"), CHOICE_SETTINGS)
def test_default_ruling_is_labeled_as_ruling_or_house_rule(system, setting):
    rule, page = load_system_type(system)().get_rule(setting.rule), kit.rules(system)
    origin_label = "house rule" if rule.origin == "house" else "our ruling"
    title, text = escape(setting.title), escape(setting.text)

    list_item_prefix = f"\n- `{setting.name}`:"
    [section] = [part for part in page.markdown().split("\n## ") if list_item_prefix in part]
    assert section.splitlines()[0].endswith(f"{origin_label})")
    assert f"`{setting.default}` (default, {origin_label}): {setting.text}" in section

    [rule_html] = [
        line for line in page.render_html().splitlines() if f"<code>{setting.name}</code>." in line
    ]
    assert origin_label in str(rule_html).partition("</div>")[0]
    assert re.search(
        f"<summary>{re.escape(f'{title}: {text}')} <span[^>]*>{origin_label}<", rule_html
    )

    popup = render_rule_explanation(rule, [setting])
    assert f"<b>{title}</b> ({origin_label}): {text}" in popup
    assert ORIGIN_TEXTS["book"][1] not in popup


def test_rule_with_default_numbers_keeps_book_origin():
    assert "## Two Actions (book)\n" in kit.rules("clash").markdown()
    rule = load_system_type("clash")().get_rule("actions")
    unchanged, changed = (
        render_rule_explanation(
            rule,
            kit.encounter(
                "clash/skirmish", rulings={"actions": action_count}
            ).rulings.list_settings(),
        )
        for action_count in (2, 3)
    )
    assert ORIGIN_TEXTS["book"][1] in unchanged
    assert "(changed here): 3" in changed and ORIGIN_TEXTS["book"][1] not in changed


def test_adversaries_act_in_the_order_listed_by_a_house_rule():
    assert "## The Adversaries’ order (house rule)\n" in kit.rules("clash").markdown()
    foes = [
        {"name": "Wolf", "follows": "Abe", "pool": 999},
        {"name": "Zed", "reflex": 0, "pool": 999},
        {"name": "Abe", "reflex": 9, "pool": 999},
    ]
    party = [{"name": "Ana", "pool": 999}]
    encounter = kit.encounter(system="clash", party=party, foes=foes, round_cap=2)
    game = kit.Game(encounter, seed=1, bots="tactical")
    names = [event.text.partition("’")[0] for event in game.log if "Turn begins" in event.text]
    assert [name for name in names if name != "Ana"] == ["Zed", "Abe", "Wolf"] * 2
