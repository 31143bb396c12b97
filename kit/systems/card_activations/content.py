"""Card models and their text, the Thorns effect, and the default cards and decks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kit.engine import Bonus, Count, EffectKind, Face, Model, Name, Positive

type Timing = Literal[
    "activation",
    "hit",
    "challenge",
    "might-challenge",
    "agility-challenge",
    "forced-move",
    "refill",
]

Cost = Annotated[int, Field(ge=0, le=20)]

TIMING_LABELS = {
    "hit": "When Hit",
    "challenge": "In a Challenge",
    "might-challenge": "In a Might Challenge",
    "agility-challenge": "In an Agility Challenge",
    "forced-move": "When forced to move",
    "refill": "As you refill",
}
CHALLENGE_TIMINGS = ("challenge", "might-challenge", "agility-challenge")
# The valid timings of each `Skill` field that is restricted to some.
ALLOWED_TIMINGS = {
    "damage": ("activation",),
    "shove": ("activation",),
    "safe": ("activation", "forced-move"),
    "block": ("hit",),
    "counter": ("hit",),
    "bonus": CHALLENGE_TIMINGS,
    "burns": tuple(TIMING_LABELS),
}


def format_card_count(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


def format_frequency(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class Skill(Model):
    """The effects of Playing or Discarding a card, with their timing and cost."""

    by: Literal["play", "discard"] = Field(default="play", title="Used by")
    timing: Timing = "activation"
    cost: Cost = Field(default=0, title="Other cards to pay")
    pay_any_time: bool = Field(default=False, title="May be paid for outside your activation")
    limit: Positive | None = Field(default=None, title="Uses in one activation")
    exhaust: bool = Field(default=False, title="Goes to Exhaust when used")
    ranged: bool = Field(default=False, title="Reaches enemies who are not Engaged with you")
    damage: Count = 0
    challenge: Literal["none", "might", "agility"] = Field(
        default="none", title="Challenge that avoids the damage"
    )
    difficulty: Positive = Field(default=7, title="The Challenge’s number")
    shove: bool = Field(default=False, title="Forces the target out of Engaged")
    safe: bool = Field(default=False, title="Leave Engaged with no Parting Blows")
    heal: Count = Field(default=0, title="Health regained")
    draw: Cost = Field(default=0, title="Cards drawn")
    thorns: Count = Field(default=0, title="Thorns gained")
    block: Count = Field(default=0, title="Damage taken off a Hit")
    counter: Count = Field(default=0, title="Counterattack damage")
    bonus: Count = Field(default=0, title="Bonus to a Challenge")
    burns: Cost = Field(default=0, title="Burns granted")
    burns_exhaust: bool = Field(default=False, title="Granted Burns go to Exhaust")

    @model_validator(mode="after")
    def _validate_effects(self) -> Self:
        for effect, timings in ALLOWED_TIMINGS.items():
            if getattr(self, effect) and self.timing not in timings:
                raise ValueError(f"{effect!r} requires timing {' or '.join(timings)}.")
        if self.challenge != "none" and not self.damage:
            raise ValueError("'challenge' requires 'damage' greater than 0.")
        if self.limit and self.timing != "activation":
            raise ValueError("'limit' requires timing activation.")
        if self.draw and not (self.exhaust or self.limit):
            raise ValueError("'draw' requires 'exhaust' or 'limit' to prevent an infinite loop.")
        if not any(self.describe_effects()):
            raise ValueError("The Skill has no effect. Set one, such as damage = 2.")
        return self

    def describe_effects(self) -> Iterator[str]:
        reach = "Ranged" if self.ranged else "Melee"
        if self.challenge != "none":
            challenge = f"{self.challenge.title()} Challenge {self.difficulty}"
            yield f"{reach}: {challenge}, or {self.damage} damage"
        elif self.damage:
            yield f"{reach} Hit of {self.damage} + {'Agility' if self.ranged else 'Might'}"
        if self.shove:
            yield "Force an enemy out of Engaged"
        if self.safe:
            yield "Leave Engaged with no Parting Blows"
        if self.heal:
            yield f"Regain {self.heal} Health"
        if self.draw:
            yield f"Draw {format_card_count(self.draw)}"
        if self.thorns:
            yield f"Gain {self.thorns} Thorns, which hurts melee attackers"
        if self.block:
            yield f"Take {self.block} less damage"
        if self.counter:
            yield f"Counterattack for {self.counter}"
        if self.bonus:
            yield f"Add {self.bonus} to the roll"
        if self.burns:
            suffix = ", to Exhaust" if self.burns_exhaust else ""
            yield f"Burn up to {format_card_count(self.burns)}{suffix}"

    def __str__(self) -> str:
        parts = list(self.describe_effects())
        if self.timing in TIMING_LABELS:
            parts[0] = f"{TIMING_LABELS[self.timing]}: {parts[0]}"
        if self.cost:
            parts.append(f"Pay {format_card_count(self.cost)}{', at any time' * self.pay_any_time}")
        if self.limit:
            parts.append(f"{format_frequency(self.limit).capitalize()} an activation")
        return ". ".join(parts + ["Exhaust"] * self.exhaust)


class Burn(Model):
    """How a card adjusts Current Attributes while it lies face up."""

    might: Bonus = 0
    agility: Bonus = 0
    exhaust: bool = Field(default=False, title="Goes to Exhaust when it resets")

    @model_validator(mode="after")
    def _validate_effects(self) -> Self:
        if not (self.might or self.agility):
            raise ValueError("The Burn has no effect. Set 'might' or 'agility'.")
        return self

    def __str__(self) -> str:
        changes = ("Might", self.might), ("Agility", self.agility)
        return ", ".join(f"{delta:+} {name}" for name, delta in changes if delta).replace("-", "−")


class CardText(Model):
    """A `[cards.<id>]` table. A card with neither `skill` nor `burn` can only pay costs."""

    name: Name | None = None
    kind: Literal["Skill", "Reaction", "Class Skill", "Level"] = "Skill"
    skill: Skill | None = None
    burn: Burn | None = None

    def build_card(self, card_id: str) -> Card:
        name, skill, burn = self.name or card_id.replace("-", " ").title(), self.skill, self.burn
        timing = skill.timing if skill else "activation"
        kind: str = self.kind
        if kind == "Skill":
            kind = "Reaction" if timing != "activation" else kind if skill else ""
        lines = []
        if skill:  # each line starts with the first word of its option's label
            is_played = skill.by == "play"
            lines.append(("Play", str(skill)) if is_played else ("Use", f"by Discarding: {skill}"))
        if burn:
            lines.append(("Burn", f"{burn}{'. Exhaust' * burn.exhaust}"))
        might, agility = (burn.might, burn.agility) if burn else (0, 0)
        face = Face(card_id, name, kind, tuple(lines or [("Pay", "with it. It has no effect")]))
        used_by, cost = (skill.by, skill.cost) if skill else ("", 0)
        return Card(card_id, face, skill, burn, used_by, timing, cost, might, agility)


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    """A card in play. All copies of a card are one object."""

    id: str
    face: Face
    skill: Skill | None
    burn: Burn | None
    # Copied from `skill` and `burn`: menus read them often, and pydantic attributes are slower.
    used_by: str
    timing: Timing
    cost: int
    might: int
    agility: int

    def __str__(self) -> str:
        return self.face.name

    @property
    def timing_text(self) -> str:
        """The timing's label with a lowercase initial, for use inside a sentence."""
        label = TIMING_LABELS[self.timing]
        return label[0].lower() + label[1:]

    @property
    def cost_text(self) -> str:
        return f"{format_card_count(self.cost)} more" if self.cost else ""


class CardList(list[Card]):
    """A list that formats its card names lazily, since simulations never read event text."""

    __slots__ = ()

    def __str__(self) -> str:
        return ", ".join(map(str, self))


class Thorns(EffectKind):
    def describe_timing(self) -> str:
        return "when Hit"

    def describe_behavior(self, stacks: int) -> str:
        return f"{stacks} damage to an Engaged attacker"


THORNS = Thorns(name="Thorns")


# All cards and decks are house content: the text names only Safely Disengage and Thorns.
MIGHT_BURN, AGILITY_BURN = Burn(might=1), Burn(agility=1)

DEFAULT_CARDS = {
    "quick-jab": CardText(skill=Skill(damage=1), burn=AGILITY_BURN),
    "heavy-blow": CardText(skill=Skill(damage=6, cost=1), burn=MIGHT_BURN),
    "throwing-knife": CardText(skill=Skill(damage=1, ranged=True), burn=AGILITY_BURN),
    "trip": CardText(skill=Skill(damage=5, challenge="agility"), burn=AGILITY_BURN),
    "crush": CardText(skill=Skill(damage=7, challenge="might", difficulty=8), burn=MIGHT_BURN),
    "fire-flask": CardText(skill=Skill(damage=8, challenge="agility", ranged=True, exhaust=True)),
    "shove": CardText(skill=Skill(shove=True), burn=MIGHT_BURN),
    "safely-disengage": CardText(skill=Skill(safe=True), burn=AGILITY_BURN),
    "thorns": CardText(skill=Skill(thorns=1, exhaust=True), burn=MIGHT_BURN),
    "bandage": CardText(skill=Skill(by="discard", heal=3, limit=1)),
    "muscle": CardText(burn=Burn(might=2)),
    "light-feet": CardText(burn=Burn(agility=2)),
    "fury": CardText(burn=Burn(might=3, agility=-1, exhaust=True)),
    "block": CardText(skill=Skill(timing="hit", block=3), burn=MIGHT_BURN),
    "riposte": CardText(
        skill=Skill(timing="hit", counter=5, cost=1, pay_any_time=True), burn=AGILITY_BURN
    ),
    "steady": CardText(skill=Skill(timing="challenge", bonus=1)),
    "roll-with-it": CardText(skill=Skill(timing="forced-move", safe=True), burn=AGILITY_BURN),
    "dig-in": CardText(kind="Class Skill", skill=Skill(timing="might-challenge", burns=2)),
    "head-start": CardText(kind="Level", skill=Skill(timing="refill", draw=2, exhaust=True)),
}

PLAYER_DECK = (*DEFAULT_CARDS, "block")
GM_DECK = (
    *("heavy-blow", "trip", "crush", "shove", "block", "muscle") * 2,
    *("quick-jab", "throwing-knife", "fire-flask", "safely-disengage", "riposte", "fury"),
)
