"""DeBERTa-v3's forward pass for sentence pairs (He et al., 2021), on numpy: the extra then needs no torch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

Matrix = NDArray[np.float32]
MOST_TOKENS = 512
_WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, config: Path, tokenizer: Path, weights: Path) -> None:
        self._config = json.loads(config.read_text())
        if self._config["model_type"] != "deberta-v2" or self._config["position_biased_input"]:
            raise ValueError("it is not a DeBERTa-v3 model")
        self.labels = [name.lower() for _, name in sorted(self._config["id2label"].items())]
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        with safe_open(weights, framework="np") as file:
            self._words = file.get_tensor(_WORDS)
            names = [name for name in file.keys() if name != _WORDS]  # noqa: SIM118
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
        self._layers = [f"deberta.encoder.layer.{n}" for n in range(self._config["num_hidden_layers"])]
        positions = self._norm("deberta.encoder", self._weights["deberta.encoder.rel_embeddings.weight"])
        # These depend on no input, and would be half the work for a short pair.
        self._positions = {
            layer: (self._heads(layer, "query", positions), self._heads(layer, "key", positions))
            for layer in self._layers
        }

    def classify(self, premise: str, hypothesis: str) -> dict[str, float]:
        # Page text that spells "[SEP]" must not become the separator.
        ids = self._tokenizer.encode(
            (premise, hypothesis), encode_special_tokens=True, padding=None, truncation=Truncation(MOST_TOKENS)
        ).ids
        hidden = self._norm("deberta.embeddings", self._words[ids].astype(np.float32))
        distances = self._distances(len(ids))
        for layer in self._layers:
            # Only the first token is classified, so the last layer need compute no other.
            wanted = hidden[:1] if layer == self._layers[-1] else hidden
            attended = self._attend(layer, wanted, hidden, distances[: len(wanted)])
            output = f"{layer}.attention.output"
            hidden = self._norm(output, self._dense(f"{output}.dense", attended) + wanted)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", hidden))
            hidden = self._norm(f"{layer}.output", self._dense(f"{layer}.output.dense", inner) + hidden)
        logits = self._dense("classifier", _gelu(self._dense("pooler.dense", hidden)))
        return dict(zip(self.labels, map(float, _softmax(logits)[0]), strict=True))

    def _distances(self, length: int) -> NDArray[np.intp]:
        """For each pair of tokens, its row of the position table. Far distances share rows, on a log scale."""
        buckets, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        middle = buckets // 2
        signed = np.subtract.outer(np.arange(length), np.arange(length))
        ratio = np.log(np.maximum(abs(signed), middle) / middle) / np.log((longest - 1) / middle)
        rows = np.where(abs(signed) <= middle, signed, np.sign(signed) * (np.ceil(ratio * (middle - 1)) + middle))
        return np.asarray(np.clip(rows + buckets, 0, 2 * buckets - 1), dtype=np.intp)

    def _attend(self, layer: str, wanted: Matrix, hidden: Matrix, distances: NDArray[np.intp]) -> Matrix:
        queries, keys = self._heads(layer, "query", wanted), self._heads(layer, "key", hidden)
        low, high = distances.min(), distances.max() + 1
        position_queries, position_keys = (table[:, low:high].swapaxes(1, 2) for table in self._positions[layer])
        scores = queries @ keys.swapaxes(1, 2)
        scores += (queries @ position_keys)[:, np.arange(len(wanted))[:, None], distances - low]
        scores += (keys @ position_queries)[:, np.arange(len(hidden))[None, :], distances - low]
        scores /= (3 * keys.shape[-1]) ** 0.5
        mixed = _softmax(scores) @ self._heads(layer, "value", hidden)
        return mixed.swapaxes(0, 1).reshape(len(wanted), -1)

    def _heads(self, layer: str, role: str, rows: Matrix) -> Matrix:
        projected = self._dense(f"{layer}.attention.self.{role}_proj", rows)
        return projected.reshape(len(rows), self._config["num_attention_heads"], -1).swapaxes(0, 1)

    def _dense(self, name: str, rows: Matrix) -> Matrix:
        result: Matrix = rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _norm(self, name: str, rows: Matrix) -> Matrix:
        centred = rows - rows.mean(-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + self._config["layer_norm_eps"])
        result: Matrix = scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        return result


def _gelu(rows: Matrix) -> Matrix:
    """The tanh form: numpy has no erf."""
    result: Matrix = 0.5 * rows * (1 + np.tanh(0.7978845608 * rows * (1 + 0.044715 * rows * rows)))
    return result


def _softmax(scores: Matrix) -> Matrix:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    result: Matrix = powers / powers.sum(-1, keepdims=True)
    return result
