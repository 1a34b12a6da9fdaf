"""The seller's settings."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import TypeAdapter, ValidationError

from descgen_schemas.decisions import (
    MAX_SAMPLE_CHARACTERS,
    MAX_VOICE_SAMPLES,
    BannedWords,
    Layout,
    Length,
    Tone,
    Voice,
)
from descgen_workers.seller import decisions
from descgen_workers.seller.preferences import preferences
from descgen_workers.web.render import render
from descgen_workers.web.visit import Posting, Reading

_LISTS: dict[str, TypeAdapter[list[str]]] = {
    "banned_words": TypeAdapter(BannedWords),
    "voice": TypeAdapter(Voice),
}
_VOICE_LIMITS = {"samples": MAX_VOICE_SAMPLES, "sample_characters": MAX_SAMPLE_CHARACTERS}

router = APIRouter()


@router.get("/settings")
def settings_page(visit: Reading) -> Response:
    with visit.service.reading() as tx:
        current = preferences(tx, visit.seller)
    return visit.page("settings.html", style=current, refused=(), **_VOICE_LIMITS)


@router.post("/settings")
def save_style(
    visit: Posting,
    length: Annotated[Length, Form()],
    tone: Annotated[Tone, Form()],
    layout: Annotated[Layout, Form()],
    banned_words: Annotated[str, Form()] = "",
    voice: Annotated[tuple[str, ...], Form()] = (),
) -> Response:
    # A comma between digits is part of a number: "1,000 W".
    typed = re.split(r"[\n\t;]|(?<!\d),|,(?!\d)", banned_words)
    words = list(dict.fromkeys(filter(None, map(str.strip, typed))))
    # Browsers send a line break as CR LF, which would count twice.
    samples = [sample.replace("\r\n", "\n").strip() for sample in voice if sample.strip()]
    chosen = {"length": length, "tone": tone, "layout": layout, "banned_words": words, "voice": samples}
    if refused := [name for name in _LISTS if not _fits(name, chosen[name])]:
        with visit.service.reading() as tx:
            as_typed = preferences(tx, visit.seller).model_copy(update=chosen)
        return render(visit.request, "settings.html", 422, style=as_typed, refused=refused, **_VOICE_LIMITS)
    decisions.set_style(visit.service, visit.seller, **chosen)
    return visit.redirect("/settings", {"kind": "saved"})


@router.post("/settings/pause")
def pause_or_resume_all(visit: Posting, paused: Annotated[bool, Form()]) -> Response:
    decisions.pause(visit.service, visit.seller, None, paused)
    return visit.redirect("/settings")


def _fits(name: str, typed: object) -> bool:
    try:
        _LISTS[name].validate_python(typed)
    except ValidationError:
        return False
    return True
