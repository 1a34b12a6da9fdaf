"""What a writer is given, and the prompt made of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from descgen.check.claims import Claim
from descgen.languages import ENGLISH, Language
from descgen.points.naming import Name
from descgen.style import Style
from descgen.text.split import capitalised
from descgen.write.prompt import Material, Message, Prompt, assistant, one_line, quoted, user

# The check enforces the whole list; a long one in the prompt only distracts.
_BANNED_WORDS_SHOWN = 20
_SAMPLE_CHARACTERS = 1000


@dataclass(frozen=True)
class Brief:
    name: Name
    facts: Sequence[Claim]
    """Checked, and in the order of the text. There are none if the product has too few."""
    language: Language = field(default=ENGLISH, repr=False)
    style: Style = field(default_factory=Style)
    variation: int = 0
    rejection: str | None = None
    """Why the seller turned the last text down."""
    stressed: tuple[str, ...] = ()
    """The title's words that the buyers make much of too, such as the "frog" of a toy."""

    @property
    def heading(self) -> Claim:
        """Names the product in a text whose first sentence does not."""
        return Claim(f"{capitalised(self.name.phrase)}.", "supported", product_data=(self.name.source,))

    def prompt(self, attempts: Sequence[Sequence[Claim]] = ()) -> Prompt:
        """`attempts` hold a verdict for each sentence that the writer has tried so far."""
        prompts = self.language.prompts
        chat: list[Message] = []
        for name, facts, text in prompts.examples:
            request = self._request(name, facts)
            chat += [user(request if chat else f"{prompts.instruction}\n\n{request}"), assistant(text)]
        name = f"{self.name.noun} ({self.name.title})" if self.name.title else self.name.noun
        chat.append(user("\n\n".join([self._request(name, [f.text for f in self.facts]), *self._wishes()])))
        return Prompt(
            tuple(chat),
            "\n".join(fact.text for fact in (self.heading, *self.facts)),
            self.language,
            self.style.max_words,
            self.variation,
            None if self.style.has_manner or self.rejection else self._material(attempts),
            self._revision(attempts[-1]) if attempts else (),
        )

    def _request(self, name: str, facts: Iterable[str]) -> str:
        return "\n".join(
            [f"{self.language.prompts.product}: {one_line(name)}", *(f"- {one_line(f)}" for f in facts)]
        )

    def _wishes(self) -> list[str]:
        prompts, style = self.language.prompts, self.style
        wishes = [
            prompts.tones[style.tone],
            style.voice
            and prompts.voice.format(" ".join(quoted(s, _SAMPLE_CHARACTERS) for s in style.voice)),
            style.banned_words
            and prompts.banned.format(", ".join(map(quoted, style.banned_words[:_BANNED_WORDS_SHOWN]))),
            self.rejection and prompts.rejected.format(quoted(self.rejection)),
        ]
        return [wish for wish in wishes if wish]

    def _material(self, attempts: Sequence[Sequence[Claim]]) -> Material:
        return Material(
            tuple(one_line(fact.text) for fact in self.facts),
            one_line(self.name.noun),
            one_line(self.name.title),
            self.stressed,
            tuple(c.text for last in attempts[-1:] for c in takewhile(lambda claim: not claim.reason, last)),
            tuple(claim.text for attempt in attempts for claim in attempt if claim.reason),
        )

    def _revision(self, attempt: Sequence[Claim]) -> tuple[Message, ...]:
        faults = "\n".join(f"- {quoted(claim.text)} ({claim.reason})" for claim in attempt if claim.reason)
        return (
            assistant(" ".join(claim.text for claim in attempt)),
            user(self.language.prompts.revise.format(faults)),
        )
