"""`DiceTerm`: dice that are rolled together in one step, such as `4d6kh3`."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, final

MAX_DICE, MAX_SIDES = 100, 1000
MAX_EXPLOSIONS = 10  # extra rolls of one die

type Comparator = Literal[">=", ">", "<=", "<", "==", "!="]
COMPARISONS: dict[Comparator, Callable[[int, int], bool]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}


class FaceCondition(NamedTuple):
    comparator: Comparator
    threshold: int

    def matches_face(self, face: int) -> bool:
        return COMPARISONS[self.comparator](face, self.threshold)


@final
@dataclass(frozen=True, slots=True)
class DiceTerm:
    """`count` dice of `sides` sides. Modifiers apply in the order of the fields.

    A list of faces holds every first roll, then the rerolls, then each level of explosions.
    """

    count: int
    sides: int
    is_fate: bool = False  # 3 sides, numbered from -1
    reroll: FaceCondition | None = None
    explodes: bool = False
    keep: Literal["highest", "lowest"] | None = None
    keep_count: int = 0
    success: FaceCondition | None = None

    @property
    def face_range(self) -> range:
        return range(-1, 2) if self.is_fate else range(1, self.sides + 1)

    @property
    def is_plain(self) -> bool:
        """Whether a `Dice` can represent this term."""
        has_modifier = self.is_fate or self.reroll or self.explodes or self.success
        return not has_modifier and self.keep_count <= 1

    @property
    def bounds(self) -> tuple[int, int]:
        """A lower and an upper bound of the total."""
        count, faces = self.keep_count or self.count, self.face_range
        roll_count = count * (MAX_EXPLOSIONS + 1 if self.explodes else 1)
        return (0, roll_count) if self.success else (count * faces[0], roll_count * faces[-1])

    def group_faces(self, faces: Sequence[int]) -> tuple[list[list[int]], int]:
        """Return each die's faces after rerolls, and how many more faces are needed next.

        That number is negative if `faces` is too long.
        """
        groups, used_count = [[face] for face in faces[: self.count]], self.count
        if self.reroll:
            for group in groups:
                if self.reroll.matches_face(group[0]):
                    group[:] = faces[used_count : used_count + 1]
                    used_count += 1
        exploding = groups
        for _ in range(MAX_EXPLOSIONS if self.explodes else 0):
            if used_count > len(faces):
                break
            if not (exploding := [group for group in exploding if group[-1] == self.sides]):
                break
            for group in exploding:
                group += faces[used_count : used_count + 1]
                used_count += 1
        return groups, used_count - len(faces)

    def count_missing_faces(self, faces: Sequence[int]) -> int:
        if self.reroll or self.explodes:
            return self.group_faces(faces)[1]
        return self.count - len(faces)

    def split_faces(self, faces: Sequence[int]) -> tuple[list[int], list[int]]:
        """Return the faces that count, and those that `keep` drops, in the order of the dice."""
        groups = self.group_faces(faces)[0]
        ranked = sorted(
            range(self.count), key=lambda index: sum(groups[index]), reverse=self.keep == "highest"
        )
        kept_indexes = set(ranked[: self.keep_count or self.count])
        kept: list[int] = []
        dropped: list[int] = []
        for index, group in enumerate(groups):
            (kept if index in kept_indexes else dropped).extend(group)
        return kept, dropped

    def is_typed_total(self, numbers: Sequence[int]) -> bool:
        """Return whether a step's validated `numbers` are a total instead of faces."""
        return len(numbers) == 1 and (self.count > 1 or numbers[0] > self.sides)

    def calculate_total(self, faces: Sequence[int]) -> int:
        if len(faces) == 1 and self.is_typed_total(faces):
            return faces[0]
        if len(faces) > self.count:
            faces = self.split_faces(faces)[0]
        elif self.keep:
            faces = sorted(faces, reverse=self.keep == "highest")[: self.keep_count]
        if self.success:
            compare, threshold = COMPARISONS[self.success.comparator], self.success.threshold
            return len([face for face in faces if compare(face, threshold)])
        return sum(faces)
