"""The system's questions, actions and refusals."""

from kit.engine import Action, Question, Refusal, create_improvise_action
from kit.systems.card_activations import rulebook as book

NEXT_CHARACTER_QUESTION = Question(book.ACTIVATIONS, "{me}: who activates next?", "order")
SPOTLIGHT_QUESTION = Question(book.FREEFORM, "{me}: who has the spotlight?", "order")
TURN_QUESTION = Question(book.NO_LIMIT, "{me}, what do you do?")
PAYMENT_QUESTION = Question(book.PAYING, "{me}, which card do you Discard to pay?", "order")
TARGET_QUESTION = Question(book.PLAY, "{me}, who is the target of {state.aimed_card}?", "order")
ENGAGE_QUESTION = Question(book.ENGAGED, "{me}, which enemy do you Engage?", "order")
HIT_REACTION = Question(
    book.REACTIONS, "{me}, do you react to a Hit of {state.trigger.amount}?", "reaction"
)
PARTING_BLOWS_REACTION = Question(
    book.DEFENDING,
    "{me}, do you react to Parting Blows, a Hit of {state.trigger.amount}?",
    "reaction",
)
CHALLENGE_REACTION = Question(book.REACTIONS, "{me}, do you react to the Challenge?", "reaction")
FORCED_MOVE_REACTION = Question(
    book.FORCED, "{me}, do you react to being forced to move?", "reaction"
)
REFILL_REACTION = Question(
    book.OWN_TIMING, "{me}, do you use a card that works only as you refill?", "reaction"
)

NEXT = Action("next", "{target}", book.ACTIVATIONS)
PLAY = Action("play", "Play {target}", book.PLAY, "{target.cost_text}")
USE = Action("use", "Use {target}", book.DISCARD_SKILL, "{target.cost_text}")
BURN = Action("burn", "Burn {target}", book.BURN)
DISCARD = Action("discard", "Discard {target}", book.FREE_DISCARD)
PAY = Action("pay", "Pay with {target}", book.PAYING)
TARGET = Action("target", "{target}", book.PLAY)
ATTACK = Action("attack", "Attack {target}", book.ATTACK, "{me.sheet.cost_text}")
ANY_ATTACK = Action("attack", "Attack", book.ATTACK, "{me.sheet.cost_text}")
ENGAGE = Action("engage", "Engage", book.ENGAGED, "1 card")
ENGAGE_FOE = Action("target", "{target}", book.ENGAGED)
DISENGAGE = Action("disengage", "Disengage", book.ENGAGED, "1 card")
IMPROVISE = create_improvise_action("1 card")
END_TURN = Action("end-turn", "End activation", book.KEEPING)
DECLINE = Action("decline", "Do nothing", book.REACTIONS)

TOO_FEW_CARDS = Refusal(book.NO_LIMIT, "Too few cards in Hand to pay.")
OUT_OF_REACH = Refusal(book.ATTACK, "Not Engaged with you.")
NOBODY_IN_REACH = Refusal(book.ENGAGED, "No enemy is Engaged with you.")
NOBODY_TO_SHOVE = Refusal(book.ENGAGED, "No enemy is Engaged.")
TOO_CLOSE = Refusal(book.ATTACK, "You cannot shoot with an enemy Engaged with you.")
NOT_ENGAGED = Refusal(book.ENGAGED, "You are not Engaged.")
ALREADY_ENGAGED = Refusal(book.ENGAGED, "You are Engaged already.")
WEAPON_SPENT = Refusal(
    book.RESTRICTIONS, "{me.sheet.weapon} attacks only {me.sheet.use_limit_text} an activation."
)
SKILL_SPENT = Refusal(book.RESTRICTIONS, "This Skill has no uses left in this activation.")
NO_REPEATS = Refusal(book.RESTRICTIONS, "Only once in an activation.")
BURN_FIRST = Refusal(book.BURN, "Burns come before your first action.")

NOT_YOUR_ACTIVATION = Refusal(book.TIMING, "Only in your own activation.")
NOT_A_REACTION = Refusal(book.TIMING, "This is not a Reaction.")
WRONG_TIMING = Refusal(book.OWN_TIMING, "Only {target.timing_text}.")
ONLY_REACTIONS = Refusal(book.OWN_TIMING, "Only Reaction cards may break the default timing.")
CANNOT_PAY_NOW = Refusal(book.PAYING_OFF_TURN, "You cannot pay for this outside your activation.")
NO_ATTACKER = Refusal(book.NO_ATTACKER, "Parting Blows has no attacker to counter.")
ATTACKER_TOO_FAR = Refusal(book.STRIKING_BACK, "The attacker is not Engaged with you.")
NOT_WHEN_FORCED = Refusal(book.SAFELY, "This card does not cover forced movement.")
NO_REACTIVE_BURN = Refusal(book.NO_REACTIVE_BURN, "You cannot Burn as a Reaction.")
NO_BURN_WITHIN = Refusal(book.NO_BURN_WITHIN, "Reacting does not let you Burn another card.")
ONE_GRANTED_BURN = Refusal(book.GRANTED_BURN, "Only one granted Burn in a Round.")
