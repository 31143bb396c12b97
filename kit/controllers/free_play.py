"""Free play: any known scenario against a bot. The URL's fragment holds the position."""

import secrets
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlencode

from markupsafe import Markup

from kit.access.player_view import PlayerView
from kit.catalog.discovery import list_game_ids, list_scenario_files
from kit.catalog.registry import get_game, list_games
from kit.controllers.base import Controller, Message
from kit.controllers.board import LogController
from kit.controllers.controls import ControlsController, render_hint_button
from kit.controllers.debrief import DebriefCache
from kit.controllers.game import GameClient, GameController
from kit.controllers.stored import parse_recall, render_stored
from kit.engine import Encounter, Side, require_match
from kit.engine.model import get_matching_value
from kit.engine.questions import Refused
from kit.play.encounters import BadFile, encounter
from kit.play.game import Game
from kit.play.moves import MAX_MOVES, list_moves, replay_moves
from kit.views import board, controls, events, free_play, log
from kit.views.forms import render_error_notice, render_panel_button
from kit.views.markup import html

STORAGE_KEY = "free play"
LINK_PREFIX, LINK_SUFFIX = "v=1&", "&end"  # a link with only the first is cut off
SEED_LIMIT = 1_000_000
OPPONENTS: dict[Side, Side] = {"party": "foes", "foes": "party"}
SIDE_NAMES: dict[str, Side] = {"party": "party", "foes": "foes"}
BOT_LABELS = {"tactical": "Tactical", "random": "Random"}


class FightSettings(NamedTuple):
    fight: str  # a scenario's name, never a path
    side: Side
    bot: str
    seed: int

    @property
    def game_id(self) -> str:
        return self.fight.partition("/")[0]


def format_link(settings: FightSettings, moves: list[str]) -> str:
    fields = settings._asdict() | {"m": moves}
    return f"{LINK_PREFIX}{urlencode(fields, doseq=True, safe='/:', quote_via=quote)}{LINK_SUFFIX}"


def parse_link(link: str) -> tuple[FightSettings, list[str]]:
    """Return what `format_link` wrote. Raise ValueError, naming the field, if it is invalid."""
    if link.startswith(LINK_PREFIX) and not link.endswith(LINK_SUFFIX):
        raise ValueError("This link is cut off. Ask for the whole of it, or pick a fight.")
    fields = parse_qs(link, keep_blank_values=True, max_num_fields=MAX_MOVES)
    defaults = {"fight": "", "side": "party", "bot": "tactical", "seed": "1"}
    fight, side, bot, seed = (fields.get(key, [value])[0] for key, value in defaults.items())
    if not (seed.isdecimal() and len(seed) < 19):
        raise ValueError(f"The link’s seed must be a whole number, not “{seed:.40}”.")
    settings = FightSettings(
        require_match(fight, list_scenario_files(), "fight"),
        get_matching_value(side, SIDE_NAMES, "side"),
        require_match(bot, BOT_LABELS, "bot"),
        int(seed),
    )
    return settings, fields.get("m", [])


def list_game_titles() -> dict[str, str]:
    """Return the title of each game that has a scenario, by id."""
    return {game.id: game.title for game in list_games().values() if game.list_scenario_files()}


def load_scenarios(game_id: str) -> tuple[dict[str, Encounter[Any, Any]], BadFile | None]:
    """Return a game's valid scenarios by name, with its first fight first, and the last error."""
    names = list(get_game(game_id).list_scenario_files())
    names.sort(key=lambda name: (not name.endswith("/first-fight"), not name.endswith("/skirmish")))
    scenarios, last_error = {}, None
    for name in names:
        try:
            scenarios[name] = encounter(name)
        except BadFile as error:
            last_error = error
    return scenarios, last_error


class FightController(GameController):
    """The board of one fight, played from one side."""

    def __init__(self, settings: FightSettings) -> None:
        bots = {OPPONENTS[settings.side]: settings.bot}
        super().__init__(GameClient(Game(settings.fight, seed=settings.seed, bots=bots)))
        self.settings, self.debrief = settings, DebriefCache()
        self.controls = ControlsController(self.client, allows_notes=False)
        self.children = self.controls, LogController(self.client)

    def get_link(self) -> str:
        return format_link(self.settings, list_moves(self.game))

    def render_board(self, key: str, error: Exception | None, *, live: bool) -> Markup:
        view, game = self.client.build_view(live=live), self.game
        buttons = [
            controls.render_undo_button(is_enabled=view.can_undo),
            render_hint_button(view),
            render_panel_button("log", "Log"),
        ]
        menu_items = [
            render_panel_button("share", "Share this position"),
            *controls.render_skip_buttons(view),
            render_panel_button("restart", "Restart"),
        ]
        panel = controls.render_control_panel(
            view,
            self.controls.render_notices(view, error),
            self._render_prompt(view) + controls.RESTART_CONFIRMATION + free_play.SHARE_PANEL,
            controls.render_toolbar(buttons, menu_items),
        )
        label = t"<span>{get_game(self.settings.game_id).title}</span>"
        header = board.render_title_bar(game.encounter.title, label, free_play.BACK_BUTTON)
        column = events.render_new_events(view) + panel
        return board.render_board(view, header, column, log.render_log(view), key)

    def _render_prompt(self, view: PlayerView) -> Markup:
        game, side = self.game, self.settings.side
        if game.winner is None:
            return self.controls.render_decision(view)
        debrief = self.debrief.render_html(game, side, 0, live=view.is_live)
        texts = {side: "You win", OPPONENTS[side]: "The bot wins", "stalemate": "A stalemate"}
        return free_play.render_result(texts[game.winner], debrief, has_won=game.winner == side)


class FreePlayController(Controller):
    """The list of fights, or the board of the one in play."""

    revision_independent_actions = GameController.revision_independent_actions | {"recall"}

    def __init__(self) -> None:
        self.game_id, self.bot = list_game_ids()[0], "tactical"
        self.side: Side = "party"
        self.fight: FightController | None = None
        self.is_list_shown, self.fight_count = True, 0

    @property
    def revision(self) -> int:
        return self.fight_count * 1_000_000 + (self.fight.revision if self.fight else 0)

    def __repr__(self) -> str:
        return f"Free play: {self.fight.game.encounter.title if self.fight else 'pick a fight'}"

    def render_html(self, *, live: bool) -> Markup:
        fight = self.fight
        link = fight.get_link() if fight else ""
        stored = render_stored(
            STORAGE_KEY, "" if self.is_list_shown else link, {STORAGE_KEY: link} if fight else {}
        )
        if fight and not self.is_list_shown:
            return stored + fight.render_board(f"fight {self.fight_count}", self.error, live=live)
        scenarios, scenario_error = load_scenarios(self.game_id)
        sides = {"party": "The party", "foes": "The foes"}
        settings = [
            free_play.render_setting("Game", "set_game", list_game_titles(), self.game_id),
            free_play.render_setting("You play", "set_side", sides, self.side),
            free_play.render_setting("The bot is", "set_bot", BOT_LABELS, self.bot),
        ]
        page = free_play.render_fight_list(
            settings,
            scenarios,
            fight.game.encounter.title if fight and fight.game.pending else "",
            render_error_notice(self.error or scenario_error),
        )
        return html(t"{stored}{page}")

    def _open_fight(self, settings: FightSettings, moves: list[str]) -> None:
        self.fight = FightController(settings)
        self.children, self.fight_count = (self.fight,), self.fight_count + 1
        self.game_id, self.side, self.bot = settings.game_id, settings.side, settings.bot
        self.is_list_shown = False
        if not replay_moves(self.fight.game, moves):
            raise Refused(
                "The link is damaged or out of date. This is as far as it could be played."
            )

    def do_recall(self, message: Message) -> None:
        """Open the linked position. With no link, offer the stored one in the list."""
        stored = parse_recall(message)
        if self.fight is None and STORAGE_KEY in stored.entries:
            with suppress(ValueError):
                self._open_fight(*parse_link(stored.entries[STORAGE_KEY]))
        self.is_list_shown = True
        if self.fight and stored.fragment == self.fight.get_link():
            self.is_list_shown = False
        elif stored.fragment.startswith("game="):
            game_id = unquote(stored.fragment.removeprefix("game="))
            self.game_id = require_match(game_id, list_game_ids(), "game")
        elif "=" in stored.fragment:
            self._open_fight(*parse_link(stored.fragment))

    def do_set_game(self, message: Message) -> None:
        self.game_id = require_match(message.value, list_game_ids(), "game")

    def do_set_side(self, message: Message) -> None:
        self.side = get_matching_value(message.value, SIDE_NAMES, "side")

    def do_set_bot(self, message: Message) -> None:
        self.bot = require_match(message.value, BOT_LABELS, "bot")

    def do_start(self, message: Message) -> None:
        name = require_match(message.value, list_scenario_files(), "fight")
        self._open_fight(
            FightSettings(name, self.side, self.bot, secrets.randbelow(SEED_LIMIT)), []
        )

    def do_rematch(self, _: Message) -> None:
        if self.fight:
            self._open_fight(self.fight.settings._replace(seed=secrets.randbelow(SEED_LIMIT)), [])

    def do_resume(self, _: Message) -> None:
        self.is_list_shown = False

    def do_leave(self, _: Message) -> None:
        self.is_list_shown = True
