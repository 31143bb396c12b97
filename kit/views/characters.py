"""Character panels and the zone track."""

from collections.abc import Collection
from functools import lru_cache

from markupsafe import Markup

from kit.engine.position import Badge, CharacterSnapshot, Pile, Position
from kit.views import cards
from kit.views.gauges import render_meters
from kit.views.markup import EMPTY_MARKUP, html, join_flags
from kit.views.tokens import render_tokens


@lru_cache(maxsize=1024)
def render_badge(effect: Badge) -> Markup:
    stacks = effect.stacks > 1 and f" ×{effect.stacks}"
    description = " · ".join(filter(None, (effect.summary, effect.timing)))
    return html(
        t'<span class="tk-badge {join_flags(harmful=effect.harmful)}"><b>{effect.name}{stacks}</b>'
        t"""{description and t'<span class="tk-detail">: {description}</span>'}</span> """
    )


def format_status(panel: CharacterSnapshot, position: Position) -> str:
    """Return the status text of `panel`, such as "Slow · acting"."""
    turn_status = (
        "acting"
        if panel.name == position.active
        else "done"
        if panel.name in position.acted
        else ""
    )
    return panel.out or " · ".join(
        filter(None, (panel.note, "" if position.winner else turn_status))
    )


@lru_cache(maxsize=2048)
def render_panel_frame(
    name: str, css_classes: str, heading: Markup, body: Markup, *, is_expandable: bool
) -> Markup:
    """Render a panel. On a narrow board it is abridged, and `is_expandable` lets a tap open it."""
    button = is_expandable and (
        t'<button class="tk-expand" data-open="who:{name}" aria-label="Details of {name}"></button>'
    )
    return html(
        t'\n\t<div class="tk-box tk-who {css_classes}" data-key="{name}" data-panel="who:{name}" '
        t'role="group" aria-label="{name}"><div class="tk-top">{heading}</div>'
        t"{body}{button}</div>\n"
    )


@lru_cache(maxsize=2048)
def render_heading(token: Markup, name: str, status: str, side: str) -> Markup:
    return html(
        t"{token}<b>{name}</b> {side == 'foes' and Markup('<span class=unseen>foe</span> ')}"
        t'<span class="tk-status">{status}</span>'
    )


@lru_cache(maxsize=2048)
def render_condition(
    panel: CharacterSnapshot, previous: CharacterSnapshot, zone: str, *, is_active: bool
) -> Markup:
    """Render the meters, zone and effects of a character."""
    meters = render_meters(panel.name, panel.gauges, previous.gauges, is_active=is_active)
    zone_label = zone and t'<span class="tk-zone">{zone}</span> '
    return html(t"{meters}{zone_label}{[render_badge(effect) for effect in panel.badges]}")


def render_character_panels(
    position: Position,
    previous: Position,
    name_filter: Collection[str] = (),
    watched: Collection[str | None] = (),
    *,
    is_expandable: bool = False,
) -> Markup:
    """Render the character panels, highlighting changes since `previous`."""
    previous_panels = {panel.name: panel for panel in previous.panels}
    piles_by_owner: dict[str, tuple[Pile, ...]] = {}
    for pile in position.piles:
        piles_by_owner[pile.owner] = (*piles_by_owner.get(pile.owner, ()), pile)
    tokens, panels = render_tokens(position), []
    for panel in position.panels:
        name, is_active = panel.name, panel.name == position.active
        if name_filter and name not in name_filter:
            continue
        zone = position.zones[panel.zone] if position.zones and not panel.out else ""
        body = render_condition(panel, previous_panels.get(name, panel), zone, is_active=is_active)
        if name in piles_by_owner:
            body += cards.render_piles(piles_by_owner.pop(name))
        flags = join_flags(
            foe=panel.side == "foes", out=panel.out, active=is_active, watched=name in watched
        )
        heading = render_heading(tokens[name], name, format_status(panel, position), panel.side)
        panels.append(render_panel_frame(name, flags, heading, body, is_expandable=is_expandable))
    panels += [
        render_panel_frame(
            owner,
            "foe piles",
            render_heading(EMPTY_MARKUP, owner, "", ""),
            cards.render_piles(piles),
            is_expandable=is_expandable,
        )
        for owner, piles in piles_by_owner.items()
        if not name_filter
    ]
    return Markup("".join(panels))


def render_zones(position: Position) -> Markup:
    """Render each zone with the token of each character in it."""
    if not position.zones:
        return EMPTY_MARKUP
    tokens = render_tokens(position)
    occupants = [
        (panel.zone, tokens[panel.name], panel.name, panel.out)
        for panel in position.panels
        if panel.out in {"", "down"}
    ]
    return _render_zones(position.zones, tuple(occupants))


@lru_cache(maxsize=256)
def _render_zones(
    zones: tuple[str, ...], occupants: tuple[tuple[int, Markup, str, str], ...]
) -> Markup:
    items = [
        t"""<li><span class="tk-name">{zone_name}</span> <span class="tk-names">{
            [
                t'<span class="{join_flags(out=out)}" title="{name}">{token}'
                t'<span class="unseen">{name}</span></span> '
                for zone, token, name, out in occupants
                if zone == zone_index
            ]
        }</span></li>"""
        for zone_index, zone_name in enumerate(zones)
    ]
    return html(
        t'\n\t<ol class="tk-zones" data-key=" zones" aria-label="Who stands where">{items}</ol>\n'
    )
