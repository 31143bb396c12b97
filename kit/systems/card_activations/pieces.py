"""Sheets, the encounter, characters, piles, fight state and meters."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, field_validator

from kit.engine import (
    WHOLE_SIDE,
    Character,
    Count,
    EffectKind,
    Encounter,
    Meter,
    Name,
    Positive,
    Sheet,
    Side,
    State,
    canonicalize_keys,
    normalize_key,
    require_match,
)
from kit.systems.card_activations.content import (
    DEFAULT_CARDS,
    GM_DECK,
    PLAYER_DECK,
    THORNS,
    Card,
    CardText,
    Cost,
    Timing,
    format_card_count,
    format_frequency,
)
from kit.systems.card_activations.rulings import CardRulings

MAX_CARDS = 200
CardNames = Annotated[tuple[Name, ...], Field(max_length=MAX_CARDS)]

GM = WHOLE_SIDE["foes"]
ZONES = ("Not Engaged", "Engaged")
NOT_ENGAGED, ENGAGED = 0, 1


class UnitSheet(Sheet):
    single_fight_fields = ("engaged",)
    starting_fields = ("deck", "hand")

    health: Positive = 20
    armor: Count = 0
    might: Count = 2
    agility: Count = 2
    engaged: bool = Field(default=False, title="Starts Engaged")
    weapon: Name = "Sword"
    damage: Count = Field(default=2, title="Weapon’s damage")
    cost: Annotated[Cost, Field(ge=1)] = Field(default=1, title="Cards to pay for an attack")
    ranged: bool = Field(default=False, title="The weapon is ranged")
    uses: Positive | None = Field(default=None, title="Attacks in one activation")
    deck: CardNames = Field(default=PLAYER_DECK, title="Deck (party only)")
    hand: CardNames = Field(default=(), title="Starting Hand, besides the deck (party only)")

    @property
    def cost_text(self) -> str:
        return format_card_count(self.cost)

    @property
    def use_limit_text(self) -> str:
        return format_frequency(self.uses) if self.uses else ""


class CardEncounter(Encounter[UnitSheet, CardRulings]):
    cards: dict[Name, CardText] = Field(default={}, max_length=MAX_CARDS, title="Your own cards")
    gm_deck: CardNames = Field(default=GM_DECK, title="The GM’s deck")
    gm_hand: CardNames = Field(default=(), title="The GM’s starting Hand, besides the deck")
    freeform: bool = Field(default=False, title="A freeform scene, with no turn order")

    @field_validator("cards", mode="before")
    @classmethod
    def _normalize_card_ids(cls, cards: Any) -> Any:
        if not isinstance(cards, dict) or len(cards) > MAX_CARDS:
            return cards
        ids = [normalize_key(key) for key in cards]
        for card_id in ids:
            if ":" in card_id or card_id == "roll":  # would collide with other option ids
                raise ValueError(f"Card id {card_id!r} must not contain a colon or equal 'roll'.")
        return canonicalize_keys(cards, ids, "card")

    @field_validator("party")
    @classmethod
    def _validate_party_names(cls, party: tuple[UnitSheet, ...]) -> tuple[UnitSheet, ...]:
        if any(normalize_key(sheet.name) == normalize_key(GM) for sheet in party):
            raise ValueError(f"The name {GM.name!r} is reserved for the owner of the foes' cards.")
        return party

    def get_effect_kinds(self) -> dict[str, EffectKind]:
        return {"thorns": THORNS}

    def get_zone_names(self) -> tuple[str, ...]:
        return ZONES

    def build_pile(self, names: tuple[str, ...], source_name: str) -> list[Card]:
        """Return a new list of the cards with the ids or names in `names`. Lookups are cached."""
        if names not in self._pile_cache:
            card_index = self._card_index
            try:
                self._pile_cache[names] = [
                    card_index[require_match(name, card_index, "card")] for name in names
                ]
            except ValueError as error:
                raise ValueError(f"{source_name}: {error}") from None
        return self._pile_cache[names][:]

    @cached_property
    def _card_index(self) -> dict[str, Card]:
        cards = {key: text.build_card(key) for key, text in (DEFAULT_CARDS | self.cards).items()}
        return cards | {
            str(card): card for card in cards.values() if normalize_key(card) not in cards
        }

    @cached_property
    def _pile_cache(self) -> dict[tuple[str, ...], list[Card]]:
        return {}


@dataclass(slots=True)
class Piles:
    """All the cards of one player, or of the GM."""

    deck: list[Card] = field(default_factory=list)
    hand: list[Card] = field(default_factory=list)
    burned: list[Card] = field(default_factory=list)
    discard: list[Card] = field(default_factory=list)
    exhaust: list[Card] = field(default_factory=list)
    exhaust_on_reset: tuple[Card, ...] = ()  # Burned under a grant that Exhausts them
    granted_burn_count: int = 0  # granted Burns used this Round


@dataclass(slots=True, eq=False)
class Unit(Character):
    """Current Attributes are a base plus the face-up Burns. Setting one adjusts its base."""

    sheet: UnitSheet
    cards: Piles = field(kw_only=True)  # all foes share `Fight.gm_piles`
    health: int = 0
    base_might: int = 0
    base_agility: int = 0
    # `Fight.used_actions`, saved if the character left the fight during their activation.
    interrupted_actions: list[object] | None = None

    def __post_init__(self) -> None:
        sheet = self.sheet
        self.health, self.base_might, self.base_agility = sheet.health, sheet.might, sheet.agility
        self.zone = ENGAGED if sheet.engaged else NOT_ENGAGED

    @property
    def hand_size(self) -> int:
        return len(self.cards.hand)

    @property
    def might(self) -> int:
        total = self.base_might
        for card in self.cards.burned:
            total += card.might
        return total if total > 0 else 0

    @might.setter
    def might(self, value: int) -> None:
        self.base_might = value - sum(card.might for card in self.cards.burned)

    @property
    def agility(self) -> int:
        total = self.base_agility
        for card in self.cards.burned:
            total += card.agility
        return total if total > 0 else 0

    @agility.setter
    def agility(self, value: int) -> None:
        self.base_agility = value - sum(card.agility for card in self.cards.burned)


@dataclass(slots=True, eq=False)
class Trigger:
    """An event that cards can react to, with the accumulated results of the reactions."""

    target: Unit
    timings: tuple[Timing, ...]  # the card timings that match this event
    amount: int = 0  # a Hit's damage, or a Challenge's number
    attacker: Unit | None = None
    attribute: str = ""  # of a Challenge
    rolled: int = 0
    reacted: bool = False
    reaction_bonus: int = 0  # damage blocked, or the bonus to a Challenge
    counter: int = 0
    safe: bool = False
    pending_burns: tuple[bool, ...] = ()  # for each unused granted Burn, whether it Exhausts


@dataclass(slots=True, eq=False)
class Fight(State[Unit]):
    encounter: CardEncounter
    rulings: CardRulings
    gm_piles: Piles = field(default_factory=Piles)
    relaxed: bool = False  # a freeform scene in which timing is not enforced
    next_side: Side = "party"
    used_actions: list[object] = field(default_factory=list)  # this activation's Actions and Cards
    aimed_card: Card | None = None  # the card whose target is being chosen
    trigger: Trigger | None = None

    def list_engaged_foes(self, character: Unit) -> list[Unit]:
        """Return the standing enemies who are Engaged with `character`."""
        return [foe for foe in self.against[character.side] if foe.zone] if character.zone else []


HEALTH = Meter("Health", "health", "bar", "life", cap=lambda character: character.sheet.health)
MIGHT = Meter("Might", "might", "number")
AGILITY = Meter("Agility", "agility", "number")
