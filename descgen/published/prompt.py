"""The published method's prompt: the selected sentences as they are, and one instruction."""

from collections.abc import Sequence

from descgen.languages import ENGLISH, Language
from descgen.text.split import capitalised
from descgen.write.prompt import Prompt, quoted, user

PUBLISHED_WORDS = 75


def published_prompt(name: str, sentences: Sequence[str], language: Language = ENGLISH) -> Prompt:
    prompts = language.prompts
    lines = [f"{prompts.product}: {quoted(name)}", "", f"{prompts.sentences}:"]
    lines += [f"- {quoted(sentence)}" for sentence in sentences]
    lines += ["", prompts.published_instruction.format(words=PUBLISHED_WORDS)]
    plain = "\n".join(f"{capitalised(sentence.rstrip(' .!…,;:'))}." for sentence in sentences)
    return Prompt((user("\n".join(lines)),), plain, language)
