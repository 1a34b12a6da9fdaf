"""What every section works with: the settings, the folder of kept results, and a way to show progress."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from descgen.evaluate.cache import Cache, Result
from descgen.extract.collect import Progress
from descgen.settings import Settings

Item = TypeVar("Item")


@dataclass(frozen=True)
class Workspace:
    folder: Path
    settings: Settings
    progress: Progress = lambda *_: None

    def cache(self, name: str, kind: type[Result], *context: object) -> Cache[Result]:
        return Cache(self.folder / "cache" / name, kind, *context)

    def each(self, stage: str, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            self.progress(stage, done, len(items))
            yield item
        if items:
            self.progress(stage, len(items), len(items))
