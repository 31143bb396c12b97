"""Cards, effects and abilities load to the same encounter as their TOML tables."""

import pytest

import kit
from tests.spreadsheets.files import build_ods, build_xlsx

pytestmark = pytest.mark.filterwarnings("error::kit.play.notices.PlaytestWarning")

CARDS = {
    "fire-bolt": {
        "name": "Fire Bolt",
        "skill": {"damage": 3, "ranged": True},
        "burn": {"might": -1},
    },
    "duck": {"name": "Duck", "skill": {"timing": "hit", "block": 2, "pay_any_time": True}},
}


def load_cards(path):
    return kit.encounter("card-activations/skirmish", cards=kit.read_cards(path)).cards


@pytest.mark.parametrize(
    "text",
    [
        "Name,Skill,Burn\nFire Bolt,damage 3; ranged,might -1\n"
        'Duck,"Timing: Hit, block = 2, pay any time",\n',
        "Name,Skill,Burn\nFire Bolt,3 damage; ranged yes,{ might = -1 }\n"
        "Duck,timing hit; block 2; pay_any_time,\n",
        "Id,Name,Damage,skill.ranged,Burn might,Timing,Block,Pay any time\n"
        "fire-bolt,Fire Bolt,3,yes,-1,,,\nduck,Duck,,,,hit,2,x\n",
    ],
)
def test_cards_equal_their_tables(write_file, text):
    expected = kit.encounter("card-activations/skirmish", cards=CARDS).cards
    assert load_cards(write_file(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name,Skill\nZap,damge 3\n", "row 2, column “Skill”: .* Did you mean “damage”"),
        ("Name,Skill\nZap,damage\n", "column “Skill”: “damage” needs a value"),
        ("Name,Skill\nZap,damage -3\n", "row 2, column “Skill”: damage: .* greater than"),
        ("Name,Skill\nZap,damage 3; damage 4\n", "given twice"),
        ("Name,Damage\nZap,-3\n", "row 2, column “Damage”: .* greater than"),
        ("Name,Draw\nZap,1\n", "row 2: skill: 'draw' requires"),
        ("Name,Exhaust\nZap,yes\n", "Rename it to “skill.exhaust” or “burn.exhaust”"),
        ("Name,Damage\nZap,1\nZAP,2\n", "row 3, column “Name”: “zap” is also in row 2"),
    ],
)
def test_bad_card_names_its_cell(write_file, text, expected):
    with pytest.raises(kit.BadFile, match=f"cards.csv.*{expected}"):
        load_cards(write_file(text, "cards.csv"))


def test_cards_in_a_system_without_cards_are_an_error(write_file):
    with pytest.raises(kit.BadFile, match="“clash” has no cards"):
        kit.encounter("clash/skirmish", cards=kit.read_cards(write_file("Name\nZap\n")))


def test_system_effects_keep_their_keys(write_file):
    effects = kit.read_effects(write_file("Effect,When,Does,Amount\nPoison,End,AP damage,2\n"))
    sides = {"party": [{"name": "A"}], "foes": [{"name": "B"}]}
    poison = kit.encounter(sides, system="turn-effects", effects=effects).effects["poison"]
    assert (poison.name, poison.when, poison.does, poison.amount) == (
        "Poison",
        "end",
        "ap-damage",
        2,
    )


GAME = {
    "system": "generic",
    "stats": {"health": 12, "armor": 12, "might": 2, "weapon": "d8"},
    "meters": {
        "Health": {"maximum": "health", "takes_damage": True, "down_at": 0},
        "Action Points": {"maximum": 2, "refill": "turn"},
        "Mana": {"maximum": 3},
    },
    "effects": {
        "burning": {"name": "Burning", "lasts": 2, "on_turn_start": [{"damage": "d4"}]},
        "guarded": {
            "name": "Guarded",
            "modifiers": {"armor": 3, "might": -1},
            "blocks": ["ignite"],
        },
    },
    "abilities": {
        "ignite": {
            "name": "Ignite",
            "cost": {"Action Points": 2},
            "check": "d20 + might >= target.armor",
            "on_success": [{"damage": "2d6"}, {"effect": "burning"}],
            "on_failure": [{"damage": 1}],
        },
        "shield-up": {
            "name": "Shield up",
            "cost": {"Action Points": 1, "Mana": 1},
            "trigger": "attacked",
            "target": "self",
            "on_success": [{"effect": "guarded"}],
        },
    },
    "party": [{"name": "Ash", "weapon": "d8+d6", "abilities": ["ignite", "shield-up"]}],
    "foes": [{"name": "Imp", "count": 2, "might": -1, "abilities": ["ignite"]}],
}
WORKSHEETS = {
    "Abilities": [
        ["Ability", "Cost", "Trigger", "Target", "Check", "On success", "On failure"],
        ["Ignite", "Action Points 2", None, None, "d20 + might >= target.armor",
         "damage 2d6; effect burning", "1 damage"],
        ["Shield up", "1 Action Points, Mana: 1", "Attacked", "Self", None, "effect guarded"],
    ],
    "Effects": [
        ["Name", "Lasts", "On turn start", "Modifiers", "Blocks"],
        ["Burning", 2, "damage d4"],
        ["Guarded", None, None, "armor +3, might −1", "ignite"],
    ],
    "Roster": [
        ["Name", "Side", "Count", "Might", "Weapon", "Abilities"],
        ["Ash", "party", None, None, "d8+d6", "Ignite, Shield up"],
        ["Imp", "foes", 2, -1, None, "ignite"],
    ],
}  # fmt: skip


def load_ignite(write_file, header, cell):
    path = write_file(f"Name\t{header}\nIgnite\t{cell}\n", "abilities.csv")
    abilities = GAME["abilities"] | kit.read_abilities(path)
    return kit.encounter(GAME, abilities=abilities).abilities["ignite"].dump_set_fields()


@pytest.mark.parametrize("build", [build_xlsx, build_ods])
def test_generic_game_in_a_workbook_equals_its_tables(write_file, build):
    path = write_file(build(WORKSHEETS), "game")
    roster = kit.read_roster(path)
    encounter = kit.encounter(
        {key: GAME[key] for key in ("system", "stats", "meters")},
        abilities=kit.read_abilities(path),
        effects=kit.read_effects(path),
        party=roster,
        foes=roster,
    )
    assert encounter.dump_set_fields() == kit.encounter(GAME).dump_set_fields()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (
            "damage max(1, d6 - 2), Effect: burning",
            [{"damage": "max(1, d6 - 2)"}, {"effect": "burning"}],
        ),
        ("meter Action Points -1", [{"meter": "Action Points", "change": -1}]),
        ("meter Mana +d4 to self", [{"meter": "Mana", "change": "d4", "to": "self"}]),
        ("meter Mana, change might", [{"meter": "Mana", "change": "might"}]),
        ("effect burning x2", [{"effect": "burning", "stacks": 2}]),
        ("remove effect burning; heal 2", [{"remove_effect": "burning"}, {"heal": 2}]),
        ("damage 3 if might = 2", [{"damage": 3, "only_if": "might = 2"}]),
        ('[{ damage = "2d6" }]', [{"damage": "2d6"}]),
    ],
)
def test_outcome_cells(write_file, cell, expected):
    assert load_ignite(write_file, "On success", cell)["on_success"] == expected


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("On success", "damge 2d6", "Did you mean “damage”"),
        ("On success", "damage 1,5", "“5”"),
        ("On success", "damage 1-6", "range"),
        ("On success", "damage mihgt", "mihgt"),
        ("On success", "effect burnign", "Did you mean “burning”"),
        ("Cost", "2", "needs a name"),
        ("Cost", "Manna 2", "Did you mean “Mana”"),
        ("Check", "d20 + luck >= 10", "luck"),
    ],
)
def test_bad_ability_names_its_cell(write_file, header, cell, cause):
    with pytest.raises(kit.BadFile, match=f"abilities.csv, row 2, column “{header}”: .*{cause}"):
        load_ignite(write_file, header, cell)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name,Mihgt\nAsh,3\n", "column “Mihgt” is not a field. Did you mean “might”"),
        ("Name,Abilities\nAsh,ignit\n", "row 2, column “Abilities”: .* Did you mean “ignite”"),
        ("Name,Weapon\nAsh,46028\n", "row 2, column “Weapon”"),  # a date's serial number
    ],
)
def test_roster_is_checked_against_generic_stats(write_file, text, expected):
    with pytest.raises(kit.BadFile, match=f"roster.csv.*{expected}"):
        kit.encounter(GAME, party=kit.read_roster(write_file(text)))
