"""The data model: sheets, the encounter, characters, state and meters."""

from dataclasses import dataclass, field

from kit.engine import Character, Count, Dice, DiceText, Encounter, Meter, Positive, Sheet, State
from kit.systems.alternating.rulings import AlternatingRulings


class FighterSheet(Sheet):
    health: Positive = 20
    armor: Count = 13
    attack: DiceText = Dice(1, 20, 4)
    damage: DiceText = Dice(1, 8, 2)


class AlternatingEncounter(Encounter[FighterSheet, AlternatingRulings]):
    pass


@dataclass(slots=True, eq=False)
class Fighter(Character):
    sheet: FighterSheet
    health: int = 0

    def __post_init__(self) -> None:
        self.health = self.sheet.health


@dataclass(slots=True, eq=False)
class Fight(State[Fighter]):
    rulings: AlternatingRulings
    order: list[Fighter] = field(default_factory=list)  # includes characters who are out


HEALTH = Meter("Health", "health", "bar", "life", cap=lambda character: character.sheet.health)
