"""A unigram `tokenizer.json`, put back into the form of the SentencePiece model that it was made from."""

import json
from base64 import b64decode
from pathlib import Path
from typing import Any

from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from worker.models.tokens import PIECES, TEMPLATES


def export_pieces(tokenizer: Path, folder: Path) -> None:
    """Writes nothing for a vocabulary of another kind."""
    described = json.loads(tokenizer.read_bytes())
    if described["model"].get("type") != "Unigram":
        return
    model, kinds = ModelProto(), ModelProto.SentencePiece
    special = {each["id"]: kinds.CONTROL for each in described["added_tokens"] if each["special"]}
    special[described["model"]["unk_id"]] = kinds.UNKNOWN
    for number, (piece, score) in enumerate(described["model"]["vocab"]):
        model.pieces.add(piece=piece, score=score, type=special.get(number, kinds.NORMAL))
    steps = described["normalizer"].get("normalizers", [described["normalizer"]])
    [characters] = [each["precompiled_charsmap"] for each in steps if each["type"] == "Precompiled"]
    model.normalizer_spec.precompiled_charsmap = b64decode(characters)
    (folder / PIECES).write_bytes(model.SerializeToString())
    framing = described["post_processor"]
    templates = [[_slot(each, framing["special_tokens"]) for each in framing[name]] for name in ("single", "pair")]
    (folder / TEMPLATES).write_text(json.dumps(templates))


def _slot(described: dict[str, Any], special: dict[str, Any]) -> tuple[int | str, int]:
    """A special token's id, or "A" or "B" for a text; and its type."""
    [(kind, slot)] = described.items()
    return slot["id"] if kind == "Sequence" else special[slot["id"]]["ids"][0], slot["type_id"]
