"""Rule views: a single rule, or a system's rules page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from kit.catalog.discovery import get_system_type
from kit.catalog.registry import get_game
from kit.engine import Encounter, Rule, System
from kit.engine.model import find_match
from kit.engine.rules import index_rules_by_id
from kit.engine.rulings import Setting
from kit.views.markup import frame, html, styled

ORIGIN_TEXTS = {
    "book": ("book", "The game’s own text says so."),
    "ruling": ("our ruling", "The text is unclear here, so Turnkit picked a reading."),
    "house": ("house rule", "Not in the game’s text: it is Turnkit’s own, to fill a gap."),
}
UNDECIDED_NOTICE = "The text leaves this undecided."
BOOK_WITH_RULINGS_NOTICE = (
    "The game’s own text says that much. What follows is how it is played here."
)
BOOK_WITH_RULINGS_LABEL = "book, with our ruling"


def render_rule_chip(rule: Rule) -> Markup:
    origin = ORIGIN_TEXTS[rule.origin][0]
    return html(t'<span class="tk-chip tk-{rule.origin}">{rule.title} · {origin}</span>')


def render_origin_chip(origin: str) -> Markup:
    return html(t'<span class="tk-chip tk-{origin}">{ORIGIN_TEXTS[origin][0]}</span>')


def get_default_origin(rule: Rule) -> str:
    """Return the origin of a default reading under `rule`. Turnkit picked it, so never "book"."""
    return "house" if rule.origin == "house" else "ruling"


def adds_ruling(rule: Rule, settings: Iterable[Setting]) -> bool:
    """Whether `rule` is the book's, but is played by a reading among its own `settings`."""
    return rule.origin == "book" and any(setting.choices for setting in settings)


def render_rule_explanation(rule: Rule, settings: Iterable[Setting] = ()) -> Markup:
    """Render the text and origin of `rule`, with its active readings and changed numbers."""
    default_mark = ORIGIN_TEXTS[get_default_origin(rule)][0]
    setting_lines = [
        t"<p><b>{setting.title}</b> "
        t"({default_mark if setting.value == setting.default else 'changed here'}): "
        t"{setting.text}{setting.undecided and f' {UNDECIDED_NOTICE}'}</p>"
        for setting in settings
        if setting.rule == rule.id and (setting.choices or setting.value != setting.default)
    ]
    source = (
        BOOK_WITH_RULINGS_NOTICE
        if setting_lines and rule.origin == "book"
        else ORIGIN_TEXTS[rule.origin][1]
    )
    return html(
        t'<div class="tk-rule"><p>{rule.text}</p><p class="tk-quiet">'
        t"{source}</p>{setting_lines}</div>"
    )


@dataclass(frozen=True, repr=False)
class RulesPage:
    """A system's rules and rulings, generated from its code, with a notebook display."""

    system: type[System[Any, Any]]
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)  # see `get_text`
    rulings: Mapping[str, Any] = field(default_factory=dict, hash=False)  # a game's own defaults

    def get_text(self, name: str) -> str:
        """Return the game's id, title, about or credit, which defaults to its system's."""
        return self.metadata.get(name, getattr(self.system, name))

    def __repr__(self) -> str:
        return f"<The rules of {self.get_text('title')}: {len(self.system.rules)} rules>"

    def list_entries(self) -> list[tuple[Rule, list[Setting]]]:
        rulings: Any = self.system.encounter_type.model_fields["rulings"].annotation
        settings = [
            setting._replace(default=setting.value)
            for setting in rulings.model_validate(dict(self.rulings)).list_settings()
        ]
        return [
            (rule, [setting for setting in settings if setting.rule == rule.id])
            for rule in index_rules_by_id(self.system.rules).values()
        ]

    def render_html(self) -> Markup:
        def render_setting(rule: Rule, setting: Setting) -> Markup:
            readings = [
                t"<li><code>{value}</code>{value == setting.default and ' (default)'}: {text}</li>"
                for value, text in setting.choices.items()
            ]
            undecided = setting.undecided and t' <span class="tk-chip tk-ruling">undecided</span>'
            mark = bool(setting.choices) and t" {render_origin_chip(get_default_origin(rule))}"
            return html(
                t"<details><summary>{setting.title}: {setting.text}{mark}{undecided}</summary>"
                t"<p>The switch is <code>{setting.name}</code>.</p><ul>{readings}</ul></details>"
            )

        legend = [
            t"<p>{render_origin_chip(origin)} {meaning}</p>"
            for origin, (_, meaning) in ORIGIN_TEXTS.items()
        ]
        ruling_chip = t' <span class="tk-chip tk-ruling">with our ruling</span>'
        entries = [
            t'\n<div class="tk-box"><div class="tk-top"><b>{rule.title}</b> '
            t"<span>{render_origin_chip(rule.origin)}"
            t"{adds_ruling(rule, settings) and ruling_chip}</span>"
            t"</div><p>{rule.text}</p>"
            t"{[render_setting(rule, setting) for setting in settings]}</div>"
            for rule, settings in self.list_entries()
        ]
        title, about, credit = map(self.get_text, ("title", "about", "credit"))
        return html(
            t'<details class="tk-page"><summary class="tk-box"><b>All the rules of '
            t"{title}</b></summary><p>{about} {credit}</p>"
            t'{legend}<div class="tk-entries">{entries}</div></details>'
        )

    def _repr_html_(self) -> str:
        return str(styled(frame(self.render_html())))

    def markdown(self) -> str:
        game_id, title, about, credit = map(self.get_text, ("id", "title", "about", "credit"))
        lines = [f"# {title} (`{game_id}`)", "", f"{about} {credit}".strip(), ""]
        lines += [f"- **{name}**: {meaning}" for name, meaning in ORIGIN_TEXTS.values()]
        lines += ["", "Set a switch with `rulings={...}`, or under `[rulings]` in an encounter."]
        for rule, settings in self.list_entries():
            origin = (
                BOOK_WITH_RULINGS_LABEL
                if adds_ruling(rule, settings)
                else ORIGIN_TEXTS[rule.origin][0]
            )
            default_mark = f" (default, {ORIGIN_TEXTS[get_default_origin(rule)][0]})"
            lines += ["", f"## {rule.title} ({origin})", "", rule.text]
            lines += [""] if settings else []
            for setting in settings:
                value = "" if setting.choices else f" {setting.default}."
                undecided = f" **{UNDECIDED_NOTICE}**" if setting.undecided else ""
                lines.append(f"- `{setting.name}`: {setting.title}.{value}{undecided}")
                lines += [
                    f"  - `{key}`{default_mark if key == setting.default else ''}: {text}"
                    for key, text in setting.choices.items()
                ]
        return "\n".join(lines) + "\n"


def rules(system: str | type[System[Any, Any]] | Encounter[Any, Any]) -> RulesPage:
    """Return the rules page of a game's id, a System subclass or an encounter.

    >>> rules("alternating").markdown().splitlines()[0]
    '# Alternating Turns (`alternating`)'
    """
    if isinstance(system, type):
        return RulesPage(system)
    if isinstance(system, Encounter):
        return RulesPage(get_system_type(system), rulings=system.rulings.dump_set_fields())
    game = get_game(str(system))
    keys = game.inherited_keys
    system_type = game.system_type.specialize(keys) if keys else game.system_type
    rulings = keys.get(find_match("rulings", keys) or "", {})
    return RulesPage(system_type, {"id": game.id} | game.metadata, rulings)
