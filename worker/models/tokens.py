"""Text as a model's token ids. Page text that spells "[SEP]" never becomes the separator."""

import json
from pathlib import Path
from typing import NamedTuple, Protocol

Text = str | tuple[str, str]
PIECES, TEMPLATES = "pieces.model", "templates.json"


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]
    """Which of a pair each belongs to."""


class Tokenizer(Protocol):
    def encode(self, text: Text, most: int | None = None) -> Tokens:
        """To keep to `most`, the longer of a pair loses its end."""

    def decode(self, ids: list[int]) -> str: ...


class HubTokenizer:
    def __init__(self, file: Path) -> None:
        import tokenizers

        self._compiled = tokenizers.Tokenizer.from_file(str(file)).compile()

    def encode(self, text: Text, most: int | None = None) -> Tokens:
        from tokenizers import Truncation

        limit = Truncation(most) if most else None
        read = self._compiled.encode(text, encode_special_tokens=True, padding=None, truncation=limit)
        return Tokens(read.ids, read.type_ids)

    def decode(self, ids: list[int]) -> str:
        return str(self._compiled.decode(ids))


class PieceTokenizer:
    """For a unigram vocabulary, which `tokenizers` would hold in 110 to 220 MB of each process."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(str(folder / PIECES))
        self._templates: list[list[tuple[int | str, int]]] = json.loads((folder / TEMPLATES).read_bytes())

    def encode(self, text: Text, most: int | None = None) -> Tokens:
        texts = [text] if isinstance(text, str) else text
        parts = {name: self._pieces.encode(each)[:most] for name, each in zip("AB", texts, strict=False)}
        template = self._templates[len(parts) - 1]
        while most and len(template) - len(parts) + sum(map(len, parts.values())) > most:
            max(parts.values(), key=len).pop()
        runs = [(parts[slot] if isinstance(slot, str) else [slot], kind) for slot, kind in template]
        return Tokens([each for ids, _ in runs for each in ids], [kind for ids, kind in runs for _ in ids])

    def decode(self, ids: list[int]) -> str:
        return str(self._pieces.decode(ids))
