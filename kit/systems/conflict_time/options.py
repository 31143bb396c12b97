"""The questions, actions and refusals."""

from kit.engine import Action, Question, Refusal, create_improvise_action
from kit.systems.conflict_time import rulebook as book

FAST_OR_SLOW = Question(book.DECLARE, "{me}, Fast or Slow this round?")
FAST = Action("fast", "Fast Turn", book.FAST_TURN)
SLOW = Action("slow", "Slow Turn", book.SLOW_TURN)
LOCKED = Refusal(book.LOCKED, "{me} declared a {me.turn} Turn, and cannot switch this round.")
LATE = Refusal(book.DECLARE, "{me} declares when the next round starts.")

WHO_NEXT = Question(book.WHO_IS_NEXT, "Who goes next?", "order")
NEXT = Action("next", "{target}", book.WHO_IS_NEXT)

WHAT_NOW = Question(book.ACTION, "{me}, what do you do?")
END_TURN = Action("end-turn", "End turn", book.TURN_ORDER)

ATTACK = Action("attack", "Attack {target}", book.ACTION, "1 Action")
ANY_ATTACK = Action("attack", "Attack", book.ACTION, "1 Action")  # listed only with a refusal
FALL_BACK = Action("fall-back", "Fall back", book.FALL_BACK, "1 Action")
IMPROVISE = create_improvise_action("1 Action")
NO_ACTION = Refusal(book.ACTION, "{me}’s Action is spent.")

ASSET = Action("asset", "Add an Asset", book.MINOR, "1 Minor")
TAG = Action("tag", "Add a Spell Tag", book.MINOR, "1 Minor, {state.rulings.tag_stress} Stress")
COVER = Action("cover", "Take cover", book.COVER, "1 Minor")
NO_MINOR = Refusal(book.MINOR, "{me} has no Minor Action left.")
TOO_LATE = Refusal(book.POWER, "The Action is over: add this before it.")
NO_ASSET = Refusal(book.POWER, "{me} has no Asset left to add.")
NO_TAG = Refusal(book.POWER, "{me} has no Spell Tag left to add.")
TOO_STRESSED = Refusal(book.POWER, "{me} has no room for the Stress.")
TOO_FAST_TO_MOVE = Refusal(book.SMALL_MOVES, "Small moves need a Slow Turn.")
IN_COVER = Refusal(book.COVER, "{me} is In Cover already.")

HEAL = Action("heal", "Heal", book.HEAL, "1 Focus")
GUARD = Action("guard", "Guard", book.GUARD, "1 Focus")
WILLPOWER = Action("willpower", "Willpower", book.WILLPOWER, "1 Focus")
TOO_FAST_TO_FOCUS = Refusal(book.FOCUS, "A Fast Turn has no Focus Action. This needs a Slow Turn.")
FOCUS_SPENT = Refusal(book.FOCUS, "{me}’s one Focus Action went on {me.focused_on}.")
NO_FOCUS = Refusal(book.FOCUS, "{me} has no Focus Action left.")
ACTION_FIRST = Refusal(book.FOCUS, "The Focus Action comes after the Action.")
UNHURT = Refusal(book.HEAL, "{me} has no Stress to heal.")

BEFORE_ROLL = Question(book.WILLPOWER_ROLL, "{me}, spend Willpower on this roll?", "reaction")
AFTER_ROLL = Question(
    book.WILLPOWER_ROLL,
    "{me}, the dice show {state.rolled} and need {state.needed}. Spend Willpower?",
    "reaction",
)
SPEND_WILLPOWER = Action("spend-willpower", "Add +1", book.WILLPOWER_ROLL, "1 Willpower")
KEEP_WILLPOWER = Action("keep-willpower", "Keep Willpower", book.WILLPOWER_ROLL)

RESIST_OR_ENDURE = Question(book.RESIST, "{me}, resist this mental attack?", "reaction")
RESIST = Action("resist", "Resist", book.RESIST, "1 Willpower")
ENDURE = Action("take-hit", "Take the hit", book.MENTAL)
NO_WILLPOWER = Refusal(book.WILLPOWER, "{me} has no Willpower.")

GUARD_CHOICE = Question(book.GUARD, "{me} faces {state.harm}. What does Guard stop?", "reaction")
BLOCK_WOUND = Action("block-wound", "Stop 1 Wound", book.GUARD, "1 Guard")
BLOCK_STRESS = Action("block-stress", "Stop 1 Stress", book.GUARD, "1 Guard")
KEEP_GUARD = Action("keep-guard", "Save it for Wounds", book.GUARD)
