"""The learned models, and the settings that name them."""

from dataclasses import dataclass
from typing import Literal

from queue_specs.environment import Settings

Job = Literal["embedding", "reranking", "span", "entailment"]
SAFETENSORS, READY_GRAPH = "model.safetensors", "onnx/model_quantized.onnx"


class LearnedSettings(Settings):
    """Each model is a name on the hub, the absolute path of a folder with the same files, or `none`."""

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """Finds passages by meaning."""
    multilingual_embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """Finds passages in other languages than English."""
    reranking_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """Ranks passages for a question."""
    multilingual_reranking_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """Ranks passages in other languages."""
    span_model: str = "deepset/tinyroberta-squad2"
    """Picks a short answer out of an English passage."""
    entailment: bool = True
    """With `false`, no judge is used, and reports give only quotes."""
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """The judge: decides whether a quote supports a statement."""
    multilingual_entailment_model: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    """The judge for other languages."""


@dataclass(frozen=True)
class Listed:
    name: str
    weights: str = SAFETENSORS


def listed(job: Job, *, multilingual: bool = False) -> Listed | None:
    """None if it is switched off, or if there is none for other languages."""
    settings = LearnedSettings.load()
    name: str = getattr(settings, f"{'multilingual_' * multilingual}{job}_model", "none")
    if name.lower() == "none" or (job == "entailment" and not settings.entailment):
        return None
    return Listed(name, READY_GRAPH if job == "embedding" and not multilingual else SAFETENSORS)
