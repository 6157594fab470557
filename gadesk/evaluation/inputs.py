"""The files that a user's code reads, so that a change to one of them is noticed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_LARGEST_HASHED = 500_000_000


class Stamp(NamedTuple):
    size: int
    modified_ns: int
    digest: str
    """Short, since sessions store it and should tell nothing of the content."""


def stamp_of(path: str, earlier: Stamp | None = None) -> Stamp | None:
    """None if it is not a file that can be read. Its content is hashed only if it has been touched."""
    try:
        status = Path(path).stat()
        touched = (status.st_size, status.st_mtime_ns)
        if earlier is not None and earlier[:2] == touched:
            return earlier
        if not Path(path).is_file():
            return None
        if status.st_size > _LARGEST_HASHED:
            return Stamp(*touched, hashlib.sha256(repr(touched).encode()).hexdigest()[:8])
        with Path(path).open("rb") as file:
            return Stamp(*touched, hashlib.file_digest(file, "sha256").hexdigest()[:8])
    except (OSError, ValueError):
        return None


class FileUse(NamedTuple):
    """What some calls did with files, by their full paths."""

    read: Mapping[str, Stamp] = {}
    written: Sequence[str] = ()
    """These are the code's own scratch files and results, whose changes mean nothing."""


@dataclass
class InputFiles:
    stamps: dict[str, Stamp] = field(default_factory=dict)
    recalled: dict[str, list[str]] = field(default_factory=dict)
    """Digests by the files' names, from a session, which does not tell their folders."""
    _outputs: set[str] = field(default_factory=set)

    def note(self, uses: Sequence[FileUse]) -> str | None:
        """Take in what some calls did. Returns the name of a file that they did not find as it was before."""
        for use in uses:
            for path in use.written:
                self._outputs.add(path)
                self.stamps.pop(path, None)
        for use in uses:
            for path, stamp in use.read.items():
                if path not in self._outputs:
                    if not self._is_as_before(path, stamp):
                        return Path(path).name
                    self.stamps[path] = stamp
        return None

    def _is_as_before(self, path: str, stamp: Stamp) -> bool:
        if path in self.stamps:
            return self.stamps[path].digest == stamp.digest
        return stamp.digest in self.recalled.get(Path(path).name, [stamp.digest])

    def changed_on_disk(self, folder: Path | None = None) -> str | None:
        """The name of a file that is no longer as it was read. Recalled ones are looked for in `folder`."""
        unseen = self.recalled.keys() - {Path(path).name for path in list(self.stamps)}
        for name in sorted(unseen):
            stamp = stamp_of(str(folder / Path(name).name)) if folder else None
            if stamp is not None and stamp.digest not in self.recalled[name]:
                return name
        for path, earlier in list(self.stamps.items()):
            stamp = stamp_of(path, earlier)
            if stamp is None or stamp.digest != earlier.digest:
                return Path(path).name
        return None

    def by_name(self) -> dict[str, list[str]]:
        digests = {name: set(known) for name, known in self.recalled.items()}
        for path, stamp in list(self.stamps.items()):
            digests.setdefault(Path(path).name, set()).add(stamp.digest)
        return {name: sorted(known) for name, known in digests.items()}

    @property
    def use(self) -> FileUse:
        """All that it has taken in."""
        return FileUse(dict(self.stamps), list(self._outputs))
