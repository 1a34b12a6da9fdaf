"""A verdict for each sentence that a writer wrote from a brief."""

import re
from collections.abc import Sequence

from descgen.check import SUPPORTED_CHANCE, Checker
from descgen.check.cite import joined
from descgen.check.claims import Claim
from descgen.check.exact import materials_in, regulated_in
from descgen.check.listing import has_banned_word
from descgen.extract.classify import Classifier
from descgen.text.quantities import quantities_in
from descgen.text.split import stems_of
from descgen.write.brief import Brief
from descgen.write.dropped import Echoes

# A writer can try again, so words of its own are held to more than a description that is merely checked.
# The multilingual model is seldom as sure, and strict enough as it is.
_DRAFT_CHANCE = {"en": 0.9, "pt": 0.5}
_SPECIFIC_SCORE = 0.35
_COMPLAINT = 0.5
# A writer may take only a part of a long fact.
_ENOUGH_WORDS = 2
_RELATED = 0.3


class Verdicts:
    def __init__(self, brief: Brief, checker: Checker, classifier: Classifier, echoes: Echoes | None) -> None:
        self._brief, self._checker, self._classifier, self._echoes = brief, checker, classifier, echoes
        self._known = {fact.text: fact for fact in (brief.heading, *brief.facts)}

    def of(self, sentences: Sequence[str]) -> list[Claim]:
        """In the light of the sentences before each, and of the seller's style."""
        claims: list[Claim] = []
        for sentence in sentences:
            if sentence not in self._known:
                self._known[sentence] = self._alone(sentence)
            claim = self._known[sentence]
            reason = claim.reason or self._out_of_place(claim, claims)
            claims.append(claim if reason == claim.reason else Claim(sentence, "forbidden", reason=reason))
        return claims

    def _out_of_place(self, claim: Claim, before: Sequence[Claim]) -> str | None:
        kept, style = [other for other in before if not other.reason], self._brief.style
        if has_banned_word(claim.text, style.banned_words):
            return "banned_word"
        if before and before[-1].reason and self._brief.language.grammar.leans_on_context.search(claim.text):
            return "loose_end"
        if self._echoes and claim != self._brief.heading and self._echoes.repeats(claim.text):
            return "dropped"
        if kept and self._repeats(claim, kept):
            return "repeats"
        return "no_room" if sum(len(c.text.split()) for c in (*kept, claim)) > style.max_words else None

    def _repeats(self, claim: Claim, kept: Sequence[Claim]) -> bool:
        if claim.statements:
            return {told for other in kept for told in other.statements}.issuperset(claim.statements)
        return self._checker.follows_from([other.text for other in kept], claim.text)

    def _alone(self, sentence: str) -> Claim:
        """Against the brief. Only a sentence that goes beyond that costs a look at all the evidence."""
        language, checker = self._brief.language, self._checker
        is_personal = language.replies.anecdote.search(sentence)
        facts = self._facts_in(sentence)
        claim = (
            joined(sentence, facts) if facts and self._follows(sentence, [f.text for f in facts]) else None
        )
        plain = claim.statements if claim and not self._own_words(sentence, [f.text for f in facts]) else ()
        if reason := checker.forbidden(sentence, plain) or ("personal" if is_personal else None):
            return Claim(sentence, "forbidden", reason=reason)
        if claim:
            return claim
        # In reviews, "this product" starts mere praise, and the classifier has learnt that.
        unnamed = rf"^({'|'.join(language.prompts.demonstratives)}) {language.grammar.product_noun}(?= )"
        [verdict] = self._classifier.classify([re.sub(unnamed, language.grammar.subject, sentence)])
        if verdict.score < _SPECIFIC_SCORE and verdict.objection == "subjective":
            return Claim(sentence, "forbidden", reason="empty_praise")
        claim = checker.weigh(sentence, _DRAFT_CHANCE[language.code])
        if not claim.reason and (verdict.complaint >= _COMPLAINT or verdict.score < _SPECIFIC_SCORE):
            return Claim(
                sentence, "forbidden", reason="complaint" if verdict.complaint >= _COMPLAINT else "unfit"
            )
        return claim

    def _facts_in(self, sentence: str) -> list[Claim]:
        language, checker = self._brief.language, self._checker
        named, vector_of = set(stems_of(self._brief.name.noun, language)), checker.points.closest.vector_of
        said = set(stems_of(sentence, language)) - named
        joining = set(stems_of(" ".join(language.prompts.joining_words), language))
        own_words = self._own_words(sentence, [fact.text for fact in self._brief.facts])

        def is_made(fact: Claim) -> bool:
            words = set(stems_of(fact.text, language)) - named
            if words <= said or len(words & said - joining) >= max(_ENOUGH_WORDS, len(words) / 3):
                return True
            is_likely = words & said or (own_words and vector_of(fact.text) @ vector_of(sentence) >= _RELATED)
            return bool(is_likely) and checker.follows_from([sentence], fact.text)

        return list(filter(is_made, self._brief.facts))

    def _follows(self, sentence: str, facts: Sequence[str]) -> bool:
        language, name = self._brief.language, self._brief.name
        source = " ".join([name.phrase, name.title, *facts])
        is_exact = (
            all(quantity.stated_in(quantities_in(source)) for quantity in quantities_in(sentence))
            and materials_in(sentence, language) <= materials_in(source, language)
            and regulated_in(sentence, language) <= regulated_in(source, language)
        )
        least = _DRAFT_CHANCE[language.code] if self._own_words(sentence, facts) else SUPPORTED_CHANCE
        return is_exact and self._checker.follows_from([self._brief.heading.text, *facts], sentence, least)

    def _own_words(self, sentence: str, facts: Sequence[str]) -> set[str]:
        language = self._brief.language
        given = " ".join(
            [self._brief.name.phrase, self._brief.name.title, *facts, *language.prompts.joining_words]
        )
        return set(stems_of(sentence, language)).difference(stems_of(given, language))
