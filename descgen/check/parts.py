"""A compound sentence as the single statements that it makes."""

from typing import NamedTuple

from descgen.languages import Language
from descgen.text.split import capitalised, stems_of

MAX_PARTS = 6
_SUBJECT_WORDS = 7
_ITEM_WORDS = 3


class Part(NamedTuple):
    words: str
    """As they stand in the sentence."""
    statement: str
    """With the subject, and the verb, that it shares with an earlier part."""


def parts_of(sentence: str, language: Language) -> list[Part]:
    """By rule, so a statement may be clumsy. The entailment model is trained on such ones too."""
    grammar = language.grammar
    pieces = [
        piece for piece in _pieces(sentence.strip().rstrip(".!"), language) if stems_of(piece, language)
    ]
    if len(pieces) < 2:
        return [Part(sentence, sentence)]
    parts: list[Part] = []
    subject, verb = grammar.subject, ""
    for piece in pieces:
        found = grammar.verb.search(piece)
        before = piece[: found.start()].strip() if found else ""
        if found and not before:
            verb, statement = found[0], f"{subject} {piece}"
        elif found and (not verb or grammar.own_subject.match(piece)):
            subject = before if len(before.split()) <= _SUBJECT_WORDS else grammar.subject
            verb, statement = found[0], piece
        elif grammar.shared_verb.fullmatch(verb) and not grammar.flourish.match(piece):
            statement = f"{subject} {verb} {piece}"
        elif verb and not grammar.own_subject.match(piece) and len(piece.split()) <= _ITEM_WORDS:
            # An item of a list, which means nothing alone: "goes with boots and sandals".
            last = parts.pop()
            piece, statement = f"{last.words}, {piece}", f"{last.statement.rstrip('.')}, {piece}"
        else:
            verb, statement = "", piece
        parts.append(Part(piece, f"{capitalised(statement)}."))
    return parts


def _pieces(text: str, language: Language) -> list[str]:
    pieces: list[str] = []
    grammar, start = language.grammar, 0
    for joint in grammar.joint.finditer(text):
        piece, rest = text[start : joint.start()], text[joint.end() :]
        starts_anew = (
            grammar.own_subject.match(rest) or grammar.verb.match(rest) or grammar.flourish.match(rest)
        )
        if len(pieces) < MAX_PARTS - 1 and (starts_anew or not grammar.unfinished.search(piece)):
            pieces.append(piece.strip(" ,"))
            start = joint.end()
    return [*pieces, text[start:]]
