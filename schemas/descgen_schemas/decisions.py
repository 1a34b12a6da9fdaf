"""What the seller decides, and the description that follows."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from descgen_schemas.fields import (
    MAX_EDITED_CHARACTERS,
    Event,
    Id,
    Label,
    OptionalId,
    OptionalMoment,
    Storable,
)

Placement = Literal["append", "replace"]
Length = Literal["short", "medium", "long"]
Tone = Literal["neutral", "friendly", "formal"]
Layout = Literal["paragraph", "bullets"]
EditedText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_EDITED_CHARACTERS), Storable
]
BannedWord = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), Storable]
BannedWords = Annotated[list[BannedWord], Field(max_length=200)]
MAX_VOICE_SAMPLES, MAX_SAMPLE_CHARACTERS = 3, 1000
VoiceSample = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_SAMPLE_CHARACTERS), Storable
]
Voice = Annotated[list[VoiceSample], Field(max_length=MAX_VOICE_SAMPLES)]


class Decision(Event):
    seller_id: Id
    """Must own the product."""
    actor: Id
    """Who decided: a user of the seller's account."""


class SuggestionApproved(Decision):
    """Put the pending suggestion live."""

    name = "suggestion.approved"

    suggestion_id: Id
    product_id: OptionalId = None
    text: EditedText | None = None
    """The seller's edit of the suggested text, as plain text."""
    placement: Placement = "append"
    """Add the text to the seller's own, or show it instead."""


class SuggestionRejected(Decision):
    """Turn the pending suggestion down."""

    name = "suggestion.rejected"

    suggestion_id: Id
    product_id: OptionalId = None
    reason: Label | None = None


class SuggestionRequested(Decision):
    """Ask for another suggestion now. It replaces the pending one."""

    name = "suggestion.requested"

    product_id: Id
    length: Length | None = None
    """For this one text, in place of the seller's style. Likewise `tone`."""
    tone: Tone | None = None


class SentenceDropped(Decision):
    """Leave a sentence out of the suggestion when it is approved, and out of the product's later ones."""

    name = "sentence.dropped"

    suggestion_id: Id
    product_id: OptionalId = None
    sentence: int = Field(ge=0, lt=2**31)
    """Its place in the suggestion's `claims`, from 0."""
    dropped: bool = True
    """False allows it again."""


class SuggestionsPaused(Decision):
    """Write only what the seller asks for. Pending suggestions stay, and re-checks go on."""

    name = "suggestions.paused"

    product_id: Id | None = None
    """Absent: all this seller's products in the shop."""
    paused: bool = True
    """False resumes."""


class DescriptionReverted(Decision):
    """Put an earlier revision live again, as a new revision."""

    name = "description.reverted"

    product_id: Id
    revision: int = Field(ge=0, lt=2**31)
    """0 is the seller's own text."""
    from_revision: int | None = None
    """The revision that the seller was looking at. If another is live by now, the revert is refused."""


class StyleUpdated(Decision):
    """How a seller's next drafts are to read. A field that is absent or null keeps its value."""

    name = "style.updated"

    seller_id: Id
    """The style holds for all this seller's products in the shop."""
    length: Length | None = None
    tone: Tone | None = None
    layout: Layout | None = None
    banned_words: BannedWords | None = None
    """The whole list, of words or phrases. A pending suggestion that holds a new one is replaced."""
    voice: Voice | None = None
    """The whole list of samples of the brand's own writing. They lend manner, and never facts."""
    reset: bool = False
    """Return every field that is absent or null to the service's default."""
    updated_at: OptionalMoment = None


class DescriptionUpdated(Event):
    """The description to show, if `revision` is new to you and `base_sha256` matches the shop's."""

    name = "description.updated"

    product_id: str
    seller_id: str
    revision: int
    text: str | None
    """The approved text, as plain text. Null after a revert to the seller's own."""
    placement: Placement | None
    description: str
    """The whole description, with `text` in its place."""
    description_format: Literal["text", "html"]
    """`html` if the seller's own text is, with `text` escaped in it."""
    base_sha256: str
    """SHA-256, in hex, of the UTF-8 description that this one takes the place of."""
    cause: Literal["approved", "reverted"]
    suggestion_id: str | None
    actor: str
    language: str
    digital_source_type: Literal["trained_algorithmic_media", "default"]
    """`trained_algorithmic_media` if a language model wrote the text."""
