"""Judges' answers to the sheets, read and validated."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, StrictInt, TypeAdapter, ValidationError

from descgen.errors import InputError
from descgen.evaluate.sheets import KEY, Key, Sheet
from descgen.files.text import lines

Flaw = Literal[
    "nameless", "grammar", "nonsense", "repeats", "personal", "pitch", "thin", "misses_main", "choppy"
]
_Parsed = TypeVar("_Parsed")


class Verdict(BaseModel):
    sentences: list[Literal["unsupported", "contested", "ok"]]
    flaws: set[Flaw]
    facts: StrictInt = Field(ge=0)
    publish: Literal["yes", "small_edit", "no"]
    rank: StrictInt


Answer = dict[str, Verdict]
"""By letter."""
Raters = dict[str, dict[str, Answer]]
"""By the rater's folder, and then by sheet."""


def read_key(folder: Path) -> Key:
    if not (folder / KEY).is_file():
        raise InputError(f"{folder / KEY} is missing; give the --output folder of `descgen evaluate sheets`")
    return _parsed(folder / KEY, Key)


def read_verdicts(key: Key, folders: Sequence[Path]) -> Raters:
    """Names the faults of all files at once. Raters may share the sheets out, but none may be left."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError("a rater's folder is given twice")
    raters: Raters = {str(folder): {} for folder in folders}
    faults, unanswered = [], set(key.sheets)
    for folder in folders:
        if not (paths := sorted(folder.glob("[!.]*.json"))):
            raise InputError(f"{folder}: expected a folder with a .json file for each answered sheet")
        for path in paths:
            unanswered.discard(path.stem)
            try:
                if path.stem not in key.sheets:
                    raise InputError(f"{path}: no sheet has this name")
                raters[str(folder)][path.stem] = answer = _parsed(path, Answer)
                faults += [f"{path}: {fault}" for fault in _misfits(answer, key.sheets[path.stem])]
            except InputError as error:
                faults.append(str(error))
    if unanswered:
        faults.append(f"no rater answered these sheets: {', '.join(sorted(unanswered))}")
    if faults:
        raise InputError("\n".join(faults))
    return raters


def _parsed(path: Path, kind: type[_Parsed]) -> _Parsed:
    try:
        return TypeAdapter(kind).validate_json("".join(lines(path)))
    except ValidationError as error:
        faults = ([str(path), ".".join(map(_place, f["loc"])), f["msg"]] for f in error.errors())
        raise InputError("\n".join(": ".join(filter(None, fault)) for fault in faults)) from None


def _place(step: str | int) -> str:
    """A sheet numbers its sentences from 1."""
    return str(step + 1) if isinstance(step, int) else step


def _misfits(answer: Answer, sheet: Sheet) -> Iterator[str]:
    if answer.keys() != sheet.sentences.keys():
        yield f"expected the texts {', '.join(sheet.sentences)}, not {', '.join(answer) or 'none'}"
        return
    for letter, count in sheet.sentences.items():
        if (given := len(answer[letter].sentences)) != count:
            yield f"{letter}.sentences: expected a verdict for each of {count}, not {given}"
    if sorted(ranks := [verdict.rank for verdict in answer.values()]) != list(range(1, len(ranks) + 1)):
        yield f"rank: expected each number from 1 to {len(ranks)} once, not {ranks}"
