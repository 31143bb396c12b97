"""Write records to disk atomically, without overwriting another writer's changes."""

import errno
import os
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from os import PathLike
from pathlib import Path
from tempfile import gettempdir

from kit.play.encounters import BadFile
from kit.play.records.schema import MAX_RECORD_BYTES

type FilePath = str | PathLike[str]


def resolve_path(file: FilePath) -> Path:
    """Return the absolute path of `file`, which a later change of directory does not affect."""
    return Path(file).expanduser().resolve()


def read_record_file(file: FilePath) -> bytes:
    """Return the bytes of `file`. Raise `BadFile` if it is unreadable or over the size limit."""
    try:
        with resolve_path(file).open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if size > MAX_RECORD_BYTES:
                raise BadFile(f"{file}: a playtest file holds at most {MAX_RECORD_BYTES:,} bytes.")
            return stream.read(size)
    except OSError as error:
        raise BadFile(f"{file}: {error.strerror}.") from None


def is_record(content: bytes) -> bool:
    """Whether `content` is a playtest record, even a damaged or reformatted one."""
    return content[:100].lstrip(BOM_UTF8 + b" \r\n\t").startswith(b"{") and bool(
        re.search(rb'(?i)" *turnkit *"\s*:\s*" *playtest *"', content)
    )


class FileTracker:
    """The files that one game has read or written, with the last known content of each."""

    def __init__(self) -> None:
        self.known_contents: dict[Path, bytes] = {}

    def save_with_backup(self, path: Path, content: bytes) -> Path | None:
        """Write a record. If `path` holds another playtest, return the path of its backup."""
        if path.suffix.lower() in {".html", ".htm"} and not path.exists():
            raise BadFile(f"{path.name}: a record is JSON. For a page to send, use kit.report.")
        with lock_file(path):
            backup_path = None
            if (conflicting := self.read_conflicting_content(path, content)) is not None:
                if not is_record(conflicting):
                    raise BadFile(
                        f"{path.name} exists and is not a playtest, so it was left alone. "
                        "Choose another name."
                    )
                backup_path = create_backup(path, conflicting)
            self.write_file(path, content)
        return backup_path

    def save_without_overwrite(self, path: Path, content: bytes) -> Path:
        """Write a record, under a new name if another writer changed `path`. Return its path."""
        if content == self.known_contents.get(path) and path.exists():
            return path
        target, suffix_numbers = path, count(2)
        while True:
            with lock_file(target):
                if self.read_conflicting_content(target, content) is None:
                    self.write_file(target, content)
                    return target
            target = path.with_stem(f"{path.stem}-{next(suffix_numbers)}")

    def read_conflicting_content(self, path: Path, content: bytes) -> bytes | None:
        """Return the bytes at `path`, unless they are empty, known or equal to `content`."""
        existing = read_record_file(path) if path.exists() else b""
        return None if existing in (b"", self.known_contents.get(path), content) else existing

    def write_file(self, path: Path, content: bytes) -> None:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, "It cannot be written to", str(path))
        write_atomically(path, content)
        self.known_contents[path] = content


def create_backup(path: Path, content: bytes) -> Path:
    """Write `content` to the first NAME.N.bak that is unused or identical, and return its path."""
    candidates = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    backup_path = next(
        candidate
        for candidate in candidates
        if not candidate.exists() or read_record_file(candidate) == content
    )
    write_atomically(backup_path, content)
    return backup_path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` by renaming a temporary file, so that a crash leaves no partial content."""
    temporary_path = path.with_name(f".{path.name}.draft")
    try:
        with temporary_path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Hold an inter-process lock on `path`. It is released if the process dies."""
    from filelock import FileLock  # noqa: PLC0415 - slow to import, and only saving needs it

    path_digest = sha256(bytes(Path.home()) + bytes(path)).hexdigest()[:32]
    try:
        with FileLock(Path(gettempdir(), f"turnkit-{path_digest}.lock"), timeout=10):
            yield
    except TimeoutError:
        raise OSError(errno.EBUSY, "Another program is saving it", str(path)) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # not the temporary path
