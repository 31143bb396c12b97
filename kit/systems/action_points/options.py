"""The questions, actions and refusals."""

from kit.engine import Action, Question, Refusal, create_improvise_action
from kit.systems.action_points import rulebook as book

FREE_COST, STANDARD_COST = "Free", "{state.rulings.cost} AP"

WHICH_FIRST = Question(book.CONSEQUENCES, "Which comes first for {state.affected}?", "order")
CONSEQUENCE_ACTIONS = {
    "dying": Action("dying", "Dying", book.RALLY),
    "bleeding": Action("bleeding", "Bleeding", book.BLEEDING),
    "stunned": Action("stunned", "Stunned", book.STUNNED),
}

FAST_OR_SLOW = Question(book.DECLARE, "Will {me} go Fast or Slow?")
GO_FAST = Action("fast", "Fast Turn", book.FAST)
GO_SLOW = Action("slow", "Slow Turn", book.SLOW)
SURPRISED = Refusal(book.SURPRISE, "{me} is surprised, so cannot go Fast this round.")
TOO_EARLY = Refusal(book.OPENING, "Fast or Slow is declared after the Defense test.")
DECLARED = Refusal(book.DECLARE, "Fast or Slow is declared once, as the round opens.")
NPCS_DO_NOT_DECLARE = Refusal(book.NPC_TURNS, "Only players choose Fast or Slow.")

NEXT_FAST = Question(book.FAST, "Which Fast player goes next?", "order")
NEXT_SLOW = Question(book.SLOW, "Which Slow player goes next?", "order")
NEXT_NPC = Question(book.NPC_TURNS, "Which NPC goes next?", "order")
NEXT = Action("next", "{target}", book.ROUND)

WHAT_NOW = Question(book.ACTIONS, "{me} has {me.ap} AP. What now?")
ATTACK = Action("attack", "Attack {target}", book.ATTACK, STANDARD_COST)
ANY_ATTACK = Action("attack", "Attack", book.ATTACK, STANDARD_COST)  # listed only with a refusal
TREAT = Action("treat", "Treat {target}", book.TREAT, STANDARD_COST)
ANY_TREAT = Action("treat", "Treat", book.TREAT, STANDARD_COST)
DRINK = Action("potion", "Drink a potion", book.POTION, FREE_COST)
IMPROVISE = create_improvise_action(STANDARD_COST)
END_TURN = Action("end-turn", "End turn", book.UNSPENT)
NO_AP_TO_ACT = Refusal(
    book.ACTIONS, "{me} has {me.ap} AP, and an action costs " + STANDARD_COST + "."
)
NOT_YOUR_TURN = Refusal(book.ACTIONS, "{me} can take actions only on their own turn.")
NOBODY_TO_TREAT = Refusal(book.TREAT, "Nobody needs treating.")
UNHURT = Refusal(book.POTION, "{me} is at full Health.")

WHEN_HIT = Question(book.REACTIONS, "{state.attacker} is about to hit {me}. React?", "reaction")
WHEN_MISSED = Question(book.COUNTER, "{state.attacker} has missed {me}. React?", "reaction")
DODGE = Action("dodge", "Dodge", book.DODGE, STANDARD_COST)
RESIST = Action("resist", "Resist", book.DODGE, STANDARD_COST)
BLOCK = Action("block", "Block", book.BLOCK, FREE_COST)
COUNTER = Action("counter", "Counter", book.COUNTER, STANDARD_COST)
DECLINE = Action("decline", "Don’t react", book.REACTIONS)
NO_AP_TO_REACT = Refusal(
    book.REACTIONS, "A reaction costs " + STANDARD_COST + ", and {me} has {me.ap}."
)
OWN_TURN = Refusal(book.OWN_TURN, "Nobody reacts on their own turn.")
SPENDING_CLOSED = Refusal(book.AFTER_SLOW, "Their Slow Turn ended their spending for the round.")
UNBEATABLE_ROLL = Refusal(book.DODGE, "No d{state.rulings.dodge_die} could beat that attack roll.")
BLOCKED_ALREADY = Refusal(book.BLOCK, "{me} has blocked once this round.")
