"""Autosave to the browser's storage. The page verifies each save, stores it and reports that."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Annotated, Literal, NamedTuple
from zlib import crc32

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from traitlets import Bool, Unicode

from kit.hosts.channel import SAVE_VERSIONS, Update, bundle_scripts
from kit.hosts.notebook.playtest.browser import FileOpener, Upload, UploadPart, make_file_name
from kit.play import encounters, serialization
from kit.play.game import Game
from kit.play.records import schema
from kit.play.recovery import format_count, recover_record


class Hello(BaseModel):
    """A page has opened. `draft` is the encounter form as it was left."""

    model_config = ConfigDict(extra="forbid", strict=True)

    do: Literal["hello"]
    draft: Annotated[str, Field(max_length=8 * encounters.MAX_ENCOUNTER_BYTES)]


class Piece(NamedTuple):
    """How a chunk of a record is identified and verified."""

    number: int
    checksum: str  # CRC-32, which a page can compute without a secure context


class SaveEncoder:
    """Encodes the successive records of one opening of a playtest, each as a delta."""

    def __init__(self, game: Game, ticket: str) -> None:
        self.game = game
        self.chunks: list[str] = []  # of the last record within the size limit
        self.pieces: dict[str, Piece] = {}  # by chunk
        self.numbers = count(1)
        self.save: Update = {
            "writer": secrets.token_hex(8),
            "ticket": ticket,
            "version": 0,
            "order": [],
            "checksum": 0,
            "problem": "",
        }

    def encode_change(self, version: int, *, downloaded: bool) -> Update | None:
        """Return the save with only its new pieces, or None if nothing has changed."""
        game, previous, known_pieces = self.game, self.save, self.pieces
        try:
            chunks, problem = serialization.serialize_game_chunks(game), ""
        except encounters.BadFile as error:
            chunks, problem = self.chunks, str(error)
        if chunks == self.chunks and problem == previous["problem"]:
            return None
        self.chunks = list(chunks)
        self.pieces = {
            chunk: known_pieces.get(chunk) or Piece(next(self.numbers), str(crc32(chunk.encode())))
            for chunk in chunks
        }
        pieces = [self.pieces[chunk] for chunk in chunks]
        self.save = previous | {
            "version": version,
            "order": [piece.number for piece in pieces],
            "checksum": crc32(",".join([piece.checksum for piece in pieces]).encode()),
            "about": previous["about"] if problem and chunks else describe_game(game),
            "problem": problem,
            "downloaded": downloaded,
            "unchanged": bool(previous["ticket"]) and not previous["version"],
        }
        return self.attach_texts(omitted=known_pieces)

    def attach_texts(self, omitted: dict[str, Piece]) -> Update:
        """Return the latest save with the text of each piece that is not in `omitted`."""
        texts = {
            str(piece.number): chunk for chunk, piece in self.pieces.items() if chunk not in omitted
        }
        return self.save | {"texts": texts}


def describe_game(game: Game) -> dict[str, str]:
    notes = format_count(len(game.notes), "note")
    return {
        "title": game.encounter.title,
        "summary": f"{game.system.title} · round {game.round} · {notes}",
        "file": make_file_name(game.encounter.title, ".json"),
    }


class Store(Upload):
    """Saves one game in the browser after every change, and opens those stored there.

    `show_game` is called with a game opened from storage, and `restore_draft` with a stored draft.
    """

    _esm = bundle_scripts("files", "database", "saves", "store")
    listing = Bool().tag(sync=True)  # whether the stored playtests are shown
    temporary = Bool().tag(sync=True)  # whether the next visit may be to another address
    store_id = Unicode().tag(sync=True)  # its key in SAVE_VERSIONS

    def __init__(
        self,
        open_file: FileOpener,
        show_game: Callable[[Game], None],
        restore_draft: Callable[[str], None],
        load_record: Callable[[bytes, str], Game],
    ) -> None:
        self.load_record = load_record
        self.show_game, self.restore_draft = show_game, restore_draft
        # The last is the open playtest's. An earlier one stays until a page has its final save.
        self._encoders: list[SaveEncoder] = []
        self._draft: Update | None = None
        super().__init__(
            open_file,
            label="Choose a file",
            store_id=secrets.token_hex(4),
            max_bytes=schema.MAX_RECORD_BYTES,
            temporary=any(name.startswith("BINDER_") for name in os.environ),
        )

    def track_game(self, game: Game, *, downloaded: bool = False, ticket: str = "") -> None:
        """Save `game` from now on, to the row that `ticket` identifies or else to a new one."""
        if self._encoders:
            self._encoders[-1].game.listeners.remove(self._save_game)
        self._encoders.append(SaveEncoder(game, ticket))
        game.listeners.insert(0, self._save_game)  # before any view, which reads SAVE_VERSIONS
        self._save_game(downloaded=downloaded)

    def save_draft(self, text: str) -> None:
        self._draft = {"version": self._channel.version + 1, "text": text}
        self._send_update({"draft": self._draft})

    def _save_game(self, *, downloaded: bool = False) -> None:
        version = self._channel.version + 1
        if save := self._encoders[-1].encode_change(version, downloaded=downloaded):
            SAVE_VERSIONS[self.store_id] = version
            self._send_update({"saves": [save]})

    def _discard_confirmed(self, version: int) -> None:
        super()._discard_confirmed(version)
        while len(self._encoders) > 1 and self._encoders[0].save["version"] <= version:
            del self._encoders[0]

    def _build_snapshot(self) -> Update:
        saves = [encoder.attach_texts(omitted={}) for encoder in self._encoders]
        return super()._build_snapshot() | {"saves": saves, "draft": self._draft}

    def _handle_request(self, content: object, buffers: list[bytes]) -> Update:
        with suppress(ValidationError):
            draft = Hello.model_validate(content).draft
            # A kernel that outlived its page, as in JupyterLab, has the later state.
            if not (self._encoders or self._draft):
                self.restore_draft(draft)
        return super()._handle_request(content, buffers)

    def _open_upload(self, content: bytes, part: UploadPart) -> list[str]:
        if part.purpose == "file":
            return super()._open_upload(content, part)
        if part.purpose == "resume" and self._encoders:  # a game was started in the meantime
            return []
        if part.purpose == "recover":
            game, report = recover_record(content.decode(errors="replace"), part.name)
            self.track_game(game)
        else:
            game, report = self.load_record(content, part.name), []
            self.track_game(game, ticket=part.ticket)
        self.show_game(game)
        return report
