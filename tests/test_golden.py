"""A seed gives the same dice, choices and rule ids as in every earlier release.

`fixtures/golden.json` was computed by release 0.1.0. Add digests for a new scenario; never
recompute an existing one.
"""

import json
from hashlib import sha256
from pathlib import Path

import pytest

import kit

GOLDEN_FILE = Path(__file__).parent / "fixtures" / "golden.json"
EXPECTED = json.loads(GOLDEN_FILE.read_text(encoding="utf-8"))


def compute_digest(scenario, **game_options):
    game = kit.Game(scenario, **game_options)
    steps = [
        [step.input and step.input[:2], [event.rule.id for event in step.events]]
        for step in game.tree.steps
    ]
    return sha256(json.dumps([steps, game.winner]).encode()).hexdigest()[:16]


def compute_digests(scenario):
    """Digest the scenario under each bot, and a skirmish under each non-default reading too."""
    digests = {
        "tactical": compute_digest(scenario, seed=1, bots="tactical"),
        "random": compute_digest(scenario, seed=2, fight=130, bots="random"),
    }
    for setting in (
        kit.encounter(scenario).rulings.list_settings() if "skirmish" in scenario else ()
    ):
        for reading in list(setting.choices)[1:]:
            digests[f"{setting.name}={reading}"] = compute_digest(
                scenario, seed=3, bots={"party": "random", "foes": "tactical"},
                rulings={setting.name: reading},
            )  # fmt: skip
    return digests


@pytest.mark.parametrize("scenario", kit.scenarios())
def test_seeded_fights_match_their_digests(scenario):
    assert compute_digests(scenario) == EXPECTED[scenario]
