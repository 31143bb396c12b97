"""The few rules that every game shares. An encounter's `[rules]` table can reword each of them."""

from kit.engine import Rule

TURN_ORDER = Rule(
    "turn-order", "Turn order", "Everyone takes one turn in each round, in the game’s turn order."
)
TURNS = Rule(
    "turns",
    "Your turn",
    "Use abilities for as long as you can pay for them. One that spends nothing that refills each "
    "turn or round takes the rest of your turn, unless it is free.",
)
DOWN = Rule(
    "down",
    "Going down",
    "Damage goes to the meters that take it, in order. You are out of the fight when one of your "
    "meters reaches its limit.",
)
