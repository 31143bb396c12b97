"""The rules, in the order to learn them."""

from kit.engine import Rule

# A Turn

ROUNDS = Rule(
    "rounds",
    "Rounds and Turns",
    "A fight, or Conflict, runs in Rounds. Everyone gets one Turn, and then a new Round begins.",
    "book",
)
ACTIONS = Rule("actions", "Two Actions", "On your Turn you take up to two Actions.", "book")
ZONES = Rule(
    "zones",
    "Zones and Pace",
    "Everyone stands in one of a line of zones. For an Action you move as many zones as your "
    "Pace, usually 1.",
)
ATTACKING = Rule(
    "attacking",
    "Attacking",
    "For an Action, attack an enemy within your Reach (usually your own zone) or your weapon’s "
    "range. Only the totals decide who wins, even on a 20 or a 1, and every Degree adds its die.",
)
TESTS = Rule(
    "tests",
    "Tests",
    "A Test costs nothing: roll a d20, add a bonus and try to reach the Difficulty, usually 10. "
    "A 20 on the die always succeeds, and a 1 always fails.",
    "book",
)
OPPOSED = Rule(
    "opposed",
    "Prowess against Defense",
    "The attacker Tests with their Prowess bonus and the target with their Defense bonus. The "
    "higher total wins, and a tie is rolled again.",
    "book",
)
ADVANTAGE = Rule(
    "advantage",
    "Advantage",
    "Each Advantage adds a d20 and you keep the highest; each Disadvantage adds one and you keep "
    "the lowest. One of each cancels out.",
    "book",
)
DAMAGE = Rule(
    "damage",
    "Damage and Armor",
    "A hit deals the weapon’s damage roll. Armor takes off its rating, but at least half the "
    "damage, rounded up, gets through.",
    "book",
)
DEGREES = Rule(
    "degrees",
    "Degrees",
    "You gain a Degree for every 10 that you win by, and one for a 20 on the die. Each Degree "
    "can add a damage die.",
    "book",
)
HIT_POINTS = Rule(
    "hit-points",
    "Hit points and Wounds",
    "An Adventurer, a player’s character, loses hit points from three pools in turn, each worth "
    "5 + Level + Vigor. Running a pool dry means a Wound, and with none left they are out; their "
    "foes, the Adversaries, mostly make do with a single pool.",
    "book",
)
ONE_BAR = Rule(
    "one-bar",
    "One bar of hit points",
    "Your pools are shown as one bar, and damage left over from one runs into the next. A "
    "companion who is not an Adventurer has one pool.",
)

# Responses

RESPONSE = Rule(
    "response",
    "One Response",
    "Once a Round, outside your own Turn, you may Respond: act at once in answer to something "
    "that happens.",
    "book",
)
CLASH = Rule(
    "clash",
    "Clash",
    "When you are threatened, you may Respond with a Clash. You both say what you are after, such "
    "as damage or a better position, and whoever wins gets it, even if that is the defender.",
    "book",
)
DEFENDING = Rule(
    "defending",
    "Defending without a Clash",
    "If you do not Clash you still Test your Defense, but winning only keeps you safe.",
    "ruling",
)
AIMS = Rule(
    "aims",
    "The aim of a Clash",
    "A Clash aims to strike back, or to move a Pace closer if the attacker is out of your range. "
    "When you Clash for yourself, you may aim for a Maneuver instead.",
)
STEP_IN = Rule(
    "step-in",
    "Stepping in",
    "When a threat that you can see targets someone within your Pace, you may Clash with it and "
    "become the target, moving there if you need to. If you cannot move, they must be within "
    "your Reach.",
    "book",
)
MANEUVER = Rule(
    "maneuver",
    "Maneuvers",
    "For an Action, trip or grab an enemy within Reach, rolling as for an attack. If you win, "
    "they are Pinned, unable to move until their Turn next ends, and open to your allies.",
)
OPPORTUNITY = Rule(
    "opportunity",
    "Opportunities",
    "A Maneuver can create an Opportunity, which an ally may Respond to by acting at once.",
    "book",
)
OPEN_BLOW = Rule(
    "open-blow",
    "Taking an Opportunity",
    "One ally with the enemy in range may take the Opportunity. They hit without a Test, and "
    "roll one more damage die.",
)
GIFTS = Rule(
    "gifts",
    "Gifts and tools",
    "Some Boons, Gifts and Equipment have a use that you can spend your Response on.",
    "book",
)
WARD = Rule(
    "ward",
    "A warding Gift",
    "When you or an ally up to a zone away is about to take damage, your Gift can take a d6 off "
    "it.",
)
PROPOSAL = Rule(
    "proposal",
    "Proposing a Response",
    "You may propose any other Response. You can try it if the Bearer, this game’s GM, and the "
    "Adventurers involved all agree.",
    "book",
)

# Turn order

INITIATING = Rule(
    "initiating",
    "The Initiating action",
    "A Conflict starts with an action that someone has a stake in stopping, such as attacking, "
    "or running when told to stand still. It is resolved before the order of Turns is set.",
    "book",
)
FIRST_MOVE = Rule(
    "first-move",
    "Before the first Round",
    "A Conflict starts even if nobody takes an Initiating action. If you Respond before the first "
    "Round, you still have that Round’s Response.",
)
INITIATIVE = Rule(
    "initiative",
    "Initiative",
    "To set the order of Turns, make a Reflex Burden Test: a Test with your Reflex bonus, made "
    "harder by your Burden score. Succeed and you act before the Adversaries; fail and you act "
    "after them.",
    "book",
)
ANY_ORDER = Rule(
    "any-order",
    "Any order",
    "The Adventurers who act before the Adversaries go in any order they like, and so do those "
    "who act after.",
    "book",
)
ADVERSARY_ORDER = Rule(
    "adversary-order",
    "The Adversaries’ order",
    "The Adversaries act one at a time, in the order listed, each with any Followers.",
)
DELAY = Rule(
    "delay", "Delaying", "An Adventurer may put off their Turn until after the Adversaries.", "book"
)
COMPETING = Rule(
    "competing",
    "Competing",
    "When Adventurers each want to go first, the higher Reflex Test result does.",
    "book",
)
FOLLOWERS = Rule(
    "followers",
    "Followers",
    "A Follower, such as a hound, acts along with the character whom they follow.",
    "book",
)

# Cover and surprise

COVER = Rule(
    "cover",
    "Cover",
    "Cover, such as a pillar or thick brush, gives you Advantage on Defense Tests. It also lets "
    "you try to hide in the middle of a Conflict.",
    "book",
)
SNEAKING = Rule(
    "sneaking",
    "Sneaking and hiding",
    "Sneaking up or hiding is a Test with your Guile bonus. Hiding takes an Action, in a zone "
    "with Cover and no enemy.",
)
HIDDEN = Rule(
    "hidden",
    "Hidden",
    "While Hidden, you can be targeted only from your own zone. Your next attack or Maneuver is "
    "unseen and has Advantage, and any fighting reveals you.",
)
AMBUSH = Rule(
    "ambush",
    "Ambush",
    "If you sneak up on your opponents, by stealth or by persuasion, you take one Surprise Action "
    "before Initiative. It has Advantage.",
    "book",
)
SURPRISE_ATTACK = Rule(
    "surprise-attack",
    "Surprise Attacks",
    "Attacking with your Surprise Action reveals you.",
    "book",
)
SURPRISED = Rule("surprised", "Surprised", "Anyone who is Surprised cannot Respond.", "book")

# Morale

MORALE = Rule(
    "morale",
    "Morale",
    "An Adversary who has had a serious setback starts their Turn with a Will Burden Test. "
    "Further setbacks give it Disadvantage.",
    "book",
)
SETBACKS = Rule(
    "setbacks",
    "Setbacks",
    "Being close to death is a setback, and so is losing your leader, or half your number. These "
    "are examples, and others can count.",
    "book",
)
COUNTING = Rule(
    "counting-setbacks",
    "Counting setbacks",
    "Close to death means a quarter of your hit points or fewer. Half your number rounds up, and "
    "counts the leader and anyone who has got away.",
    "ruling",
)
FLIGHT = Rule(
    "flight",
    "Flight",
    "An Adversary who fails the morale Test tries to leave, by whatever way looks likeliest to "
    "work. Only being cornered, or Significant Time going by, makes them face the party again.",
    "book",
)
ESCAPING = Rule(
    "escaping",
    "Getting away",
    "For an Action, someone Fleeing may surrender, or escape from an exit zone (usually either "
    "end of the line) with no enemy in it. They are cornered if an enemy is in their zone and "
    "they cannot move or have no such exit.",
)
OTHER_NERVES = Rule(
    "other-nerves",
    "Not everyone runs",
    "Some Adversaries do something else when their morale fails.",
    "book",
)
BERSERK = Rule(
    "berserk",
    "Berserk",
    "A foe who goes Berserk fights to the end, with Advantage on Prowess and Disadvantage on "
    "Defense.",
)
