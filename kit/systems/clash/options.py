"""Every `Question`, `Action` and `Refusal` constant."""

from kit.engine import Action, Question, Refusal, create_improvise_action
from kit.systems.clash import rulebook as book

# Turns

TURN_ACTION = Question(book.ACTIONS, "{me}, what do you do?")
SURPRISE_ACTION = Question(book.AMBUSH, "{me}, what is your Surprise Action?")
INITIATING_ACTION = Question(book.INITIATING, "{me}, what do you do to start the Conflict?")
PIN_TARGET = Question(book.MANEUVER, "{me}, whom do you try to pin?", "order")

COST = "{state.action_cost}"
ATTACK = Action("attack", "Attack {target}", book.ATTACKING, COST)
ANY_ATTACK = Action("attack", "Attack", book.ATTACKING, COST)
MANEUVER = Action("maneuver", "Maneuver", book.MANEUVER, COST)
PIN = Action("maneuver", "Pin {target}", book.MANEUVER)
MOVE = Action("move", "Go to {target}", book.ZONES, COST)
ANY_MOVE = Action("move", "Move", book.ZONES, COST)
HIDE = Action("hide", "Hide", book.COVER, COST)
ESCAPE = Action("escape", "Escape", book.ESCAPING, COST)
SURRENDER = Action("surrender", "Surrender", book.ESCAPING, COST)
IMPROVISE = create_improvise_action(COST)
END_TURN = Action("end-turn", "End Turn", book.ACTIONS)
PASS = Action("pass", "Do nothing", book.AMBUSH)

NO_ACTIONS = Refusal(book.ACTIONS, "{me} has no Actions left.")
NOBODY_IN_RANGE = Refusal(book.ATTACKING, "{me} sees no enemy within range.")
NOT_A_TARGET = Refusal(book.ATTACKING, "{me} must name an enemy who is in range and in sight.")
NOBODY_IN_REACH = Refusal(book.MANEUVER, "{me} sees no enemy within Reach.")
PINNED = Refusal(book.MANEUVER, "{me} is Pinned, and cannot move.")
NO_PACE = Refusal(book.ZONES, "{me} has a Pace of 0.")
NO_COVER = Refusal(book.COVER, "There is no Cover here.")
ENEMY_IN_ZONE = Refusal(book.SNEAKING, "An enemy is in this zone.")
HIDDEN_ALREADY = Refusal(book.HIDDEN, "{me} is Hidden already.")
FLEEING = Refusal(book.FLIGHT, "{me} is Fleeing, and fights only if cornered.")
NO_EXIT = Refusal(book.ESCAPING, "This zone has no way out.")
EXIT_BLOCKED = Refusal(book.ESCAPING, "An enemy blocks the way out.")
NO_SURPRISE_ACTION = Refusal(
    book.AMBUSH, "Only those who sneak up get a Surprise Action, and they get just one."
)

# Responses

THREATENED = Question(
    book.CLASH, "{state.threat.attacker} comes at you, {me}. Do you Clash?", "reaction"
)
ALLY_THREATENED = Question(
    book.STEP_IN,
    "{state.threat.attacker} goes for {state.threat.target}. {me}, do you step in?",
    "reaction",
)
OPPORTUNITY_CREATED = Question(
    book.OPPORTUNITY, "{state.exposed} is open. {me}, do you strike?", "reaction"
)
DAMAGE_PENDING = Question(
    book.GIFTS,
    "{state.exposed} is about to take {state.pending_damage} damage. {me}, do you use your Gift?",
    "reaction",
)
WHO_PROPOSES = Question(book.PROPOSAL, "Who proposes a Response?", "order")
WHAT_RESPONSE = Question(book.PROPOSAL, "What Response does {me} propose?")
BEARER_AGREES = Question(book.PROPOSAL, "Bearer, do you allow this Response?")
PARTY_AGREES = Question(book.PROPOSAL, "Do the Adventurers involved agree to this Response?")

CLASH = Action("clash", "Clash", book.CLASH, "Response")
CLASH_TO_PIN = Action("clash-maneuver", "Clash to pin", book.AIMS, "Response")
STEP_IN = Action("step-in", "Step in", book.STEP_IN, "Response")
OPPORTUNITY = Action("opportunity", "Strike now", book.OPPORTUNITY, "Response")
GIFT = Action("gift", "Use {me.sheet.gift}", book.GIFTS, "Response")
PROPOSE = Action("propose", "Other Response…", book.PROPOSAL, "Response")
ALLY_PROPOSES = Action("propose", "Someone Responds…", book.PROPOSAL, "Their Response")
PROPOSER = Action("propose", "{target}", book.PROPOSAL)
DECLINE = Action("decline", "Keep Response", book.RESPONSE)
CONTINUE = Action("decline", "Carry on", book.RESPONSE)  # when there is no Response to decline
AGREE = Action("agree", "Agree", book.PROPOSAL)
OBJECT = Action("object", "Say no", book.PROPOSAL)

NO_RESPONSE = Refusal(book.RESPONSE, "{me} has no Response left this Round.")
OWN_TURN = Refusal(book.RESPONSE, "Nobody can Respond on their own Turn.")
SURPRISED = Refusal(book.SURPRISED, "{me} is Surprised.")
UNSEEN = Refusal(book.STEP_IN, "Nobody can step in against a threat that they cannot see.")
BEYOND_PACE = Refusal(book.STEP_IN, "{state.threat.target} is beyond {me}’s Pace.")
BEYOND_REACH = Refusal(book.STEP_IN, "{me} cannot move, and {state.threat.target} is out of Reach.")
OUT_OF_RANGE = Refusal(book.OPEN_BLOW, "{state.exposed} is out of range.")
BEYOND_GIFT = Refusal(book.WARD, "{state.exposed} is too far away for {me.sheet.gift}.")

# Turn order

WHO_NEXT = Question(book.ANY_ORDER, "Who takes their Turn next?", "order")
WHO_DELAYS = Question(book.DELAY, "Who waits until after the Adversaries?", "order")
WHO_COMPETES = Question(book.COMPETING, "Who wants to go first?", "order")
BREAK_TIE = Question(book.COMPETING, "The results are tied. Bearer, who goes first?", "order")

NEXT = Action("next", "{target}", book.ANY_ORDER)
DELAY = Action("delay", "Delay a Turn", book.DELAY)
DELAYER = Action("delay", "{target}", book.DELAY)
COMPETE = Action("compete", "Compete to go first", book.COMPETING)
RIVAL = Action("compete", "{target} competes", book.COMPETING)
NO_MORE_RIVALS = Action("done", "Nobody else", book.COMPETING)

FAILED_REFLEX = Refusal(book.INITIATIVE, "{target} failed the Reflex Test, so acts after the foes.")
HAS_DELAYED = Refusal(book.DELAY, "{target} has delayed until after the foes.")
CANNOT_DELAY = Refusal(
    book.DELAY, "Only an Adventurer who would act before the Adversaries can delay, between Turns."
)
FOLLOWING = Refusal(book.FOLLOWERS, "{me} acts along with {me.follows}.")

# Morale

CLOSE_TO_DEATH = Question(book.COUNTING, "Bearer, is {state.active} close to death?")
CONFIRM_CLOSE_TO_DEATH = Action("close-to-death", "Close to death", book.COUNTING)
DENY_CLOSE_TO_DEATH = Action("not-yet", "Not yet", book.COUNTING)
