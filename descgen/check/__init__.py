"""Stage 4: a verdict for each sentence of a description, with the quotes for and against it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from descgen.check.cite import QUOTES_PER_SIDE, backing, quotes
from descgen.check.claims import Claim
from descgen.check.contest import Tally, tally
from descgen.check.evidence import Evidence, Found
from descgen.check.listing import broken_rule, capitalised_within, foreign_names
from descgen.check.support import contradicting_lines, entailed, hard_facts, regulated_terms
from descgen.extract.pool import PooledSentence, in_one_space
from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.models.entail import load_entailment, load_screened, premise_of
from descgen.product_data import ProductData
from descgen.settings import Settings
from descgen.text.split import capitalised, words_of

SUPPORTED_CHANCE = 0.5
# Lower, so that a claim near the line is not withdrawn over a change that says nothing of it.
_STILL_SUPPORTED_CHANCE = 0.2
MAX_CLAIM_CHARACTERS = 600
# The model finds a vague fragment, such as "Durable", in any long premise. One sentence has to say it.
_FRAGMENT_WORDS = 2


class Checker:
    """For one product. `pool` is a `window`, so it holds no copies."""

    def __init__(
        self, product: ProductData, pool: Sequence[PooledSentence], language: Language, settings: Settings
    ) -> None:
        self.product, self.language, self._settings = product, language, settings
        self.pool, self.encoder = in_one_space(pool, language, settings)
        self._evidence = Evidence(product, self.pool, self.encoder, language)
        foreign = next((s.language for s in self.pool if s.language != "en"), language.code)
        self._entailment = load_entailment(foreign, settings)
        self._screened = load_screened(foreign, settings)
        self._tallies: dict[str, Tally] = {}

    def check(self, sentence: str) -> Claim:
        if reason := self.forbidden(sentence):
            return Claim(sentence, "forbidden", reason=reason)
        return self.weigh(sentence)

    def forbidden(self, sentence: str) -> str | None:
        """The listing rule that the sentence breaks, if any."""
        if reason := broken_rule(sentence, self.language, self.product.title):
            return reason
        return "name" if self.names_another(sentence, self.language) else None

    def names_another(self, sentence: str, language: Language) -> bool:
        return bool(foreign_names(sentence, language, self._own_words, self._names_in_reviews))

    def weigh(self, sentence: str, least_chance: float = SUPPORTED_CHANCE) -> Claim:
        """The verdict of the evidence alone, listing rules aside."""
        if len(sentence) > MAX_CLAIM_CHARACTERS:  # the model would not read it to its end
            return Claim(sentence, "unsupported", reason="too_long")
        found = self._find(sentence)
        if lines := contradicting_lines(found, self._evidence, self._entailment):
            return Claim(
                sentence, "unsupported", reason="product_data", product_data=tuple(lines[:QUOTES_PER_SIDE])
            )
        hard = hard_facts(found, self._evidence, self._entailment)
        tallies: list[Tally] = []
        for index in range(len(found.parts)):
            tallies.append(self._tally(found, index))
            if index not in hard.settled_parts and tallies[-1].contested(self._settings):
                break  # one such part decides
        open_to_dispute = [t for index, t in enumerate(tallies) if index not in hard.settled_parts]
        worst = max(
            open_to_dispute or tallies, key=lambda t: (t.contested(self._settings), t.share_against, -t.agree)
        )
        claim = Claim(
            sentence,
            "supported",
            (),
            quotes(worst.disputing),
            agree=round(worst.agree),
            disagree=round(worst.disagree),
        )
        if open_to_dispute and worst.contested(self._settings):
            return replace(claim, verdict="contested", reason="disputed", evidence=quotes(worst.supporting))
        if hard.fault:
            return replace(claim, verdict="unsupported", reason=hard.fault, evidence=quotes(hard.sentences))
        support = entailed(found, self._evidence, self._entailment)
        if support.chance < least_chance:
            return replace(claim, verdict="unsupported", reason="no_evidence")
        evidence, stated = backing(tallies, hard, support.premise, self.product.name)
        if len(words_of(sentence)) <= _FRAGMENT_WORDS and not claim.agree:
            alone = self._entailment.stances([(line, sentence) for line in stated])
            if all(stance.supports < least_chance for stance in alone):
                return replace(claim, verdict="unsupported", reason="no_evidence")
        return replace(claim, evidence=evidence, product_data=stated)

    def rests_on_one_review(self, claim: Claim) -> bool:
        """Whether some part of a supported claim has no second review, and no word of the seller's."""
        found = self._find(claim.text)
        lone = [index for index in range(len(found.parts)) if self._tally(found, index).agree < 2]
        return len(lone) > len(claim.product_data)

    def follows_from(self, said: Sequence[str], sentence: str) -> bool:
        """Whether a reader of those sentences would learn nothing from this one."""
        [stance] = self._entailment.stances([(premise_of(self.product.name, said), sentence)])
        return stance.supports >= SUPPORTED_CHANCE

    def recheck(self, claim: Claim) -> Claim:
        """A claim that once passed, against today's pool and product data."""
        # Quotes that merely aged out of the window still hold, so their absence proves nothing.
        in_pool = {(sentence.review_id, sentence.text) for sentence in self.pool}
        aged = any((quote.review_id, quote.text) not in in_pool for quote in claim.evidence)
        now = self.weigh(claim.text, _STILL_SUPPORTED_CHANCE)
        lacks_reviews = now.verdict == "unsupported" and now.reason not in {
            "product_data",
            "needs_product_data",
        }
        stated = {line.text for line in self._evidence.vouching}
        return claim if aged and lacks_reviews and stated.issuperset(claim.product_data) else now

    def _find(self, sentence: str) -> Found:
        return self._evidence.find(capitalised(self.language.grammar.connective.sub("", sentence)))

    def _tally(self, found: Found, part: int) -> Tally:
        statement = found.parts[part].statement
        if statement not in self._tallies:  # a repair asks again of the parts that it keeps
            self._tallies[statement] = tally(
                statement, found.of_pool[part], self.pool, self._screened, self._settings
            )
        return self._tallies[statement]

    @cached_property
    def vouched_terms(self) -> frozenset[str]:
        """The regulated terms that the seller's data allows."""
        return frozenset().union(*map(regulated_terms, self._evidence.vouching))

    @cached_property
    def _own_words(self) -> set[str]:
        return {word for line in self._evidence.vouching for word in words_of(unaccented(line.text))}

    @cached_property
    def _names_in_reviews(self) -> set[str]:
        """Words that reviewers capitalise in mid-sentence more often than not."""
        names = Counter(name for s in self.pool for name in capitalised_within(s.text, self.language))
        plain = Counter(word.strip(".,!") for sentence in self.pool for word in sentence.text.split())
        stop_words = self.language.reading.stop_words
        return {n for n, count in names.items() if count > plain[n.lower()] and n.lower() not in stop_words}
