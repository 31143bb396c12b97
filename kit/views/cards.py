"""Playing cards and their piles."""

from functools import lru_cache

from markupsafe import Markup

from kit.access.redaction import HIDDEN_FACE
from kit.engine.position import Face, Pile
from kit.views.markup import EMPTY_MARKUP, html

CARD_COLOR_COUNT = 4


def get_card_class(face: Face) -> str:
    """Return the CSS classes of a card. Cards of one kind share a color."""
    return f"tk-card color-{sum(face.kind.encode()) % CARD_COLOR_COUNT}"


def render_card_uses(face: Face) -> Markup:
    uses = [t"<span><b>{use}</b> <span>{text}</span></span> " for use, text in face.lines]
    return html(t'<span class="tk-uses">{uses}</span>')


@lru_cache(maxsize=1024)
def render_card_face(face: Face, copy_count: int, text: Markup | None = None) -> Markup:
    """Render the content of a card element. `text` replaces its printed uses."""
    copies = copy_count > 1 and t" <b>×{copy_count}</b>"
    return html(
        t'<span class="tk-card-top"><b>{face.name}</b></span> '
        t"{render_card_uses(face) if text is None else text}"
        t"<small><span>{face.kind}</span>{copies}</small>"
    )


def render_collapsed_card(face: Face) -> Markup:
    """Render a card as a collapsed `<details>` element."""
    return html(
        t'<details class="{get_card_class(face)} tk-small">'
        t'<summary class="tk-card-top"><b>{face.name}</b></summary>'
        t"{render_card_uses(face)}<small>{face.kind}</small></details>"
    )


@lru_cache(maxsize=1024)
def render_piles(owner_piles: tuple[Pile, ...]) -> Markup:
    """Render one owner's piles. Redacted cards are rendered face down."""
    spread_piles, counts = [], []
    for pile in owner_piles:
        if not pile.spread or not pile.cards:
            counts.append(html(t"<span>{pile.name} <b>{len(pile.cards)}</b></span> "))
            continue
        is_face_up = pile.cards[0] is not HIDDEN_FACE
        card_back = Markup('<i class="tk-back"></i>')
        cards = [render_collapsed_card(face) if is_face_up else card_back for face in pile.cards]
        spread_piles.append(
            html(
                t'<div class="tk-pile" data-key="{pile.name}">'
                t'<span class="tk-name">{pile.name} '
                t"<b>{len(pile.cards)}</b></span>"
                t'<div class="tk-detail">{cards}</div></div>'
            )
        )
    return (
        html(t'{spread_piles}<div class="tk-counts tk-detail">{counts}</div>')
        if owner_piles
        else EMPTY_MARKUP
    )
