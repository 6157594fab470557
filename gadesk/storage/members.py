"""The arrays of a session's zip, by their names."""

import zipfile

import numpy as np
from numpy.typing import DTypeLike

from gadesk.core.arrays import Array, require
from gadesk.core.errors import InputError
from gadesk.storage.layout import Member


class Members:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._names = archive, set(archive.namelist())
        self._arrays: dict[Member, Array] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in self._arrays

    def __getitem__(self, name: Member) -> Array:
        if name not in self:
            raise InputError(f"{name} is missing")
        if name not in self._arrays:
            with self._archive.open(name) as member:
                self._arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
                member.read()  # The zip's checksum is only tested at the member's end.
        return self._arrays[name]

    def checked(self, name: Member, dtype: DTypeLike, *shape: int | None) -> Array:
        return require({name: self[name]}, name, dtype, *shape, finite=False)

    def add(self, array: Array) -> Member:
        """For a migration. The file stays as it is."""
        name = f"migrated/{len(self._arrays)}.npy"
        self._arrays[name] = np.ascontiguousarray(array)
        return name
