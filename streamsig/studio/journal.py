"""Changes to a folder that can be undone. Nothing is erased: what is deleted or replaced goes to `TRASH`."""

import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from streamsig.errors import StreamsigError

TRASH = ".trash"
UNDO_STEPS = 100


class Change:
    """The steps of one action. None of them reaches outside `root`, even through a link."""

    def __init__(self, root: Path, title: str) -> None:
        self.title, self._root = title, root
        self._reversals: list[Callable[[], object]] = []

    def move(self, source: Path, target: Path) -> None:
        self._move(source, target)
        self._reversals.append(lambda: self._move(target, source))

    def discard(self, path: Path) -> None:
        self.move(path, self._in_trash(path))

    def made(self, path: Path) -> None:
        """Note a file or folder that is new."""
        self._reversals.append(lambda: self._move(path, self._in_trash(path)) if path.exists() else None)

    def overwrite(self, path: Path, write: Callable[[Path], object]) -> None:
        """`write` must put its file in place whole, so that a crash leaves the old one or the new."""
        if not self.inside(path).exists():
            write(path)
            return self.made(path)
        (kept := self._in_trash(path)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, kept)
        write(path)
        written = path.read_bytes()

        def restore() -> None:
            if path.read_bytes() != written:
                raise StreamsigError(
                    f"{path} has been changed by another program since, so it is left alone."
                )
            kept.replace(path)

        self._reversals.append(restore)

    def reverse(self) -> None:
        while self._reversals:
            self._reversals[-1]()
            self._reversals.pop()

    def inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self._root):
            raise StreamsigError(f"{path} leads out of {self._root}, and the studio changes nothing there.")
        return path

    def _move(self, source: Path, target: Path) -> None:
        # Where file names ignore case, `Wave` exists when `wave` does.
        if self.inside(target).exists() and not target.samefile(source):
            raise StreamsigError(f"{target} is in the way. Move or rename it.")
        target.parent.mkdir(parents=True, exist_ok=True)
        self.inside(source).rename(target)

    def _in_trash(self, path: Path) -> Path:
        return self._trash / path.relative_to(self._root)

    @cached_property
    def _trash(self) -> Path:
        self.inside(trash := self._root / TRASH).mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H-%M-%S_"), dir=trash))


class Journal:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._done: deque[Change] = deque(maxlen=UNDO_STEPS)

    @property
    def last(self) -> str | None:
        """The title of the change that `undo` would reverse."""
        return self._done[-1].title if self._done else None

    @contextmanager
    def change(self, title: str) -> Iterator[Change]:
        """A change that fails halfway is reversed."""
        change = Change(self._root, title)
        with _explained():
            try:
                yield change
            except Exception:
                change.reverse()
                raise
        self._done.append(change)

    def undo(self) -> Change:
        """A change that cannot be reversed is dropped, so that it does not block those before it."""
        if not self._done:
            raise StreamsigError("There is nothing to undo.")
        with _explained():
            (change := self._done.pop()).reverse()
        return change


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StreamsigError(f"Cannot change {error.filename or 'the folder'}: {error.strerror}.") from error
