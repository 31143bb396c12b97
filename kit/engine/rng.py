"""Keyed random numbers: a value depends on its key, not on the number of earlier draws.

A variant therefore gets the same dice as the original, and undoing a roll does not reroll it.
"""

from array import array
from functools import cache
from hashlib import shake_128
from typing import Any

type StreamKey = tuple[int, str, str]  # round number, actor name, rule id or question key
type BatchValues = array[int]  # one 32-bit value per fight in a batch

FIGHTS_PER_BATCH = (
    128  # consecutive fights that share one hash; an RNG input, so it must not change
)
TOP_BYTE_OFFSET = array("I", [255 << 24]).tobytes().index(255)


@cache
def _build_face_table(sides: int) -> bytes:
    """Map the top byte of a 32-bit value to its face, or to 0 if that byte is insufficient."""
    face_ranges = [
        (top_byte * sides >> 8, (((top_byte + 1) << 24) - 1) * sides >> 32)
        for top_byte in range(256)
    ]
    return bytes(low + 1 if low == high < 255 else 0 for low, high in face_ranges)


class Stream:
    """The random values of one `StreamKey`, cached in `draws[use_index][die_index]`."""

    __slots__ = (
        "batch_label",
        "draws",
        "fight_token",
        "first_faces",
        "key_label",
        "sides",
        "use_count",
    )

    def __init__(self, batch_label: str, key_label: str) -> None:
        self.key_label = key_label
        self.reset_batch(batch_label)
        # BotTable's count of uses of this stream in the fight that `fight_token` identifies.
        self.fight_token: object = None
        self.use_count = 0

    def reset_batch(self, batch_label: str) -> None:
        self.batch_label = batch_label
        self.draws: list[list[BatchValues]] = [[], []]
        self.sides, self.first_faces = 0, b""

    def precompute_faces(self, sides: int) -> None:
        """Store each fight's first roll in `first_faces`, or 0 if its top byte is insufficient."""
        top_bytes = self.get_draws(1)[0].tobytes()[TOP_BYTE_OFFSET::4]
        self.sides, self.first_faces = sides, top_bytes.translate(_build_face_table(sides))

    def get_draws(self, use_index: int, die_count: int = 1) -> list[BatchValues]:
        """Return the values of at least `die_count` dice for the 1-based `use_index`."""
        while len(self.draws) <= use_index:
            self.draws.append([])
        draws = self.draws[use_index]
        while len(draws) < die_count:
            label = f"{self.batch_label}\n{self.key_label}\n{use_index}\n{len(draws)}"
            draws.append(array("I", shake_128(label.encode()).digest(4 * FIGHTS_PER_BATCH)))
        return draws


class KeyedRng:
    """`rng[stream_key, use_index, die_index][fight_index % FIGHTS_PER_BATCH]` is a 32-bit value."""

    __slots__ = ("batch_label", "seed", "streams", "table_caches")

    def __init__(self, seed: int | str, fight_index: int) -> None:
        self.seed = seed
        self.streams: dict[StreamKey, Stream] = {}
        self.table_caches: dict[object, Any] = {}  # each BotTable's StreamCache, by its token
        self.select_batch(fight_index)

    def select_batch(self, fight_index: int) -> None:
        """Select the batch that contains `fight_index`. Existing streams are reset in place."""
        self.batch_label = f"{self.seed}\n{fight_index // FIGHTS_PER_BATCH}"
        for stream in self.streams.values():
            stream.reset_batch(self.batch_label)

    def get_stream(self, round_number: int, actor_name: str, rule_id: str) -> Stream:
        stream = self.streams.get((round_number, actor_name, rule_id))
        if stream is None:
            stream = Stream(self.batch_label, f"{round_number}\n{actor_name}\n{rule_id}")
            self.streams[round_number, actor_name, rule_id] = stream
        return stream

    def __getitem__(self, key: tuple[StreamKey, int, int]) -> BatchValues:
        stream_key, use_index, die_index = key
        return self.get_stream(*stream_key).get_draws(use_index, die_index + 1)[die_index]
