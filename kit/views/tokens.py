"""Characters' tokens: a disc for the party, a square for a foe, with initials and a color."""

from collections.abc import Collection
from functools import lru_cache

from markupsafe import Markup

from kit.engine import SIDES, Side
from kit.engine.position import Position
from kit.views.markup import html

COLOR_COUNT = 4  # for each side


def choose_initials(name: str, taken: Collection[str] = ()) -> str:
    """Return two characters that stand for `name`, if possible not one of `taken`.

    >>> [choose_initials(name) for name in ("Roxy", "Goblin 2", "the Grey King", "Rat 12")]
    ['Ro', 'G2', 'GK', '12']
    >>> choose_initials("Miro", taken=["Mi"])
    'Mo'
    """
    *first_words, last_word = name.split() or [""]
    if not first_words:
        initials = last_word[:2]
    elif last_word.isdecimal() and len(last_word) > 1:
        initials = last_word[-2:]
    else:
        initials = (first_words[-1][0] + last_word[0]).upper()
    candidates = [initials, *(initials[0] + letter for letter in reversed(last_word))]
    return next((candidate for candidate in candidates if candidate not in taken), initials)


def render_tokens(position: Position) -> dict[str, Markup]:
    """Return each character's token by name. It is decorative, so it is hidden from readers."""
    return _render_tokens(tuple([panel[:2] for panel in position.panels]))


@lru_cache(maxsize=64)
def _render_tokens(roster: tuple[tuple[str, Side], ...]) -> dict[str, Markup]:
    tokens, taken = {}, {side: list[str]() for side in SIDES}
    for name, side in roster:
        initials, color = choose_initials(name, taken[side]), len(taken[side]) % COLOR_COUNT
        taken[side].append(initials)
        tokens[name] = html(
            t'<i class="tk-token {side} color-{color}" aria-hidden="true" '
            t'data-initials="{initials}"></i>'
        )
    return tokens
