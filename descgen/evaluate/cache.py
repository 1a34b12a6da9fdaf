"""Slow results on disk, each named by all that it depends on."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

Result = TypeVar("Result")


def digest(*parts: object) -> str:
    return hashlib.blake2b(to_json(parts), digest_size=16).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """An interrupted run leaves the old file or the new one, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


class Cache(Generic[Result]):
    """A folder with one file a result. `context` is what all of them depend on."""

    def __init__(self, folder: Path, kind: type[Result], *context: object) -> None:
        self._folder, self._adapter, self._context = folder, TypeAdapter(kind), digest(*context)

    def get(self, key: object) -> Result | None:
        try:
            return self._adapter.validate_json(self._path(key).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def put(self, key: object, result: Result) -> Result:
        write_whole(self._path(key), self._adapter.dump_json(result))
        return result

    def get_or(self, key: object, compute: Callable[[], Result]) -> Result:
        kept = self.get(key)
        return self.put(key, compute()) if kept is None else kept

    def _path(self, key: object) -> Path:
        return self._folder / f"{digest(self._context, key)}.json"
