"""The writer with no language model: the product's name, and then the statements as they are."""

from descgen.write.prompt import Prompt


class ExtractiveWriter:
    generative = False

    def write(self, prompt: Prompt) -> str:
        return prompt.plain
