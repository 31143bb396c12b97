"""The questions and actions."""

from kit.engine import Action, Question, create_improvise_action
from kit.systems.alternating import rulebook as book

WHAT_NOW = Question(book.TURNS, "{me}, what do you do?")
ATTACK = Action("attack", "Attack {target}", book.TO_HIT)
IMPROVISE = create_improvise_action("Your turn")
