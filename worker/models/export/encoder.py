"""The forward pass of BERT, RoBERTa and DeBERTa-v3 (He et al., 2021) over one unpadded sequence."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from worker.models.export.graph import Array, Graph
from worker.models.hub import MOST_TOKENS

_PORTION = 8192
_HEADS_AT_ONCE = 2
"""The scores of all heads at once would take 90 MB for a long input, and not fit in the processor's cache."""
_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}


def export(config: Path, weights: Path, target: Path) -> None:
    """The graph takes `input_ids` and `token_type_ids`. It gives one row of logits for a classifier, the two logits
    of each token for a span reader, and else each token's vector."""
    settings = json.loads(config.read_text(encoding="utf-8"))
    is_deberta = settings["model_type"] == "deberta-v2" and not settings["position_biased_input"]
    if not (is_deberta or settings["model_type"] in _FIRST_POSITION) or settings.get("conv_kernel_size"):
        raise ValueError("it is not a BERT, RoBERTa or DeBERTa-v3 model")
    with safe_open(weights, framework="np") as tensors, target.with_suffix(".weights").open("wb") as stored:
        graph = Graph(stored)
        graph.save((_Deberta if is_deberta else _Bert)(graph, settings, tensors).result(), target)


class _Bert:
    projection = "{}"
    scores_added = 1

    def __init__(self, graph: Graph, config: dict[str, Any], tensors: Any) -> None:
        self.graph, self.config, self._tensors = graph, config, tensors
        names: list[str] = tensors.keys()
        self._names = {re.sub(r"^(?:bert|roberta|deberta)\.", "", name): name for name in names}
        self.heads = config["num_attention_heads"]
        self.together = math.gcd(self.heads, _HEADS_AT_ONCE)
        self.head_size = config["hidden_size"] // self.heads
        self.ids, self.types = graph.input("input_ids"), graph.input("token_type_ids")
        self.length = graph.op("Shape", self.ids)

    def result(self) -> str:
        classifies = any(name.startswith("classifier.") for name in self._names)
        hidden, layers = self.norm("embeddings", self.embedded()), self.config["num_hidden_layers"]
        for number in range(layers):
            hidden = self._layer(f"encoder.layer.{number}", hidden, only_first=classifies and number == layers - 1)
        if "qa_outputs.weight" in self._names:
            return self._exact("qa_outputs", hidden)
        if not classifies:
            return hidden
        pooler, last = ("pooler.dense", "classifier")
        if "classifier.out_proj.weight" in self._names:
            pooler, last = ("classifier.dense", "classifier.out_proj")
        return self._exact(last, self.pooled(self._exact(pooler, hidden)))

    def embedded(self) -> str:
        graph = self.graph
        places = self.tensor("embeddings.position_embeddings.weight")[_FIRST_POSITION[self.config["model_type"]] :]
        placed = graph.op("Add", self.words(), graph.slice(places, graph.integers(0), self.length, 0))
        types = self.tensor("embeddings.token_type_embeddings.weight")
        return graph.op("Add", placed, graph.op("Gather", types, self.types) if len(types) > 1 else types)

    def pooled(self, first: str) -> str:
        return self.graph.op("Tanh", first)

    def scores(self, layer: str, heads: slice, queries: str, keys: str) -> str:
        return self.graph.op("MatMul", queries, self.graph.op("Transpose", keys, perm=[0, 2, 1]))

    def words(self) -> str:
        table = self._tensors.get_slice(self._names["embeddings.word_embeddings.weight"])
        size = table.get_shape()[0]

        def portions() -> Iterator[Array]:
            for start in range(0, size, _PORTION):
                yield table[start : min(size, start + _PORTION)].astype(np.float32)

        return self.graph.lookup(portions(), self.ids)

    def tensor(self, name: str) -> Array:
        return np.asarray(self._tensors.get_tensor(self._names[name]), dtype=np.float32)

    def linear(self, name: str) -> tuple[Array, Array]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def projecting(self, layer: str, role: str) -> tuple[Array, Array]:
        """The attention's scale is folded into the queries."""
        weight, bias = self.linear(f"{layer}.attention.self.{self.projection.format(role)}")
        scale = np.float32((self.scores_added * self.head_size) ** -0.5 if role == "query" else 1)
        return weight * scale, bias * scale

    def norm(self, name: str, rows: str) -> str:
        scale, shift = self.linear(f"{name}.LayerNorm")
        return self.graph.op("LayerNormalization", rows, scale, shift, epsilon=self.config["layer_norm_eps"])

    def _layer(self, layer: str, hidden: str, *, only_first: bool) -> str:
        graph = self.graph
        projected, groups = [self._by_head(layer, role, hidden) for role in ("query", "key", "value")], []
        for first in range(0, self.heads, self.together):
            heads = slice(first, first + self.together)
            queries, keys, values = (
                graph.slice(x, graph.integers(first), graph.integers(heads.stop), 0) for x in projected
            )
            groups.append(graph.op("MatMul", graph.op("Softmax", self.scores(layer, heads, queries, keys)), values))
        mixed = graph.op("Concat", *groups, axis=0)
        attended = graph.op("Reshape", graph.op("Transpose", mixed, perm=[1, 0, 2]), graph.integers(0, -1))
        if only_first:
            attended, hidden = (graph.slice(x, graph.integers(0), graph.integers(1), 0) for x in (attended, hidden))
        attended = graph.dense(attended, *self.linear(f"{layer}.attention.output.dense"))
        hidden = self.norm(f"{layer}.attention.output", graph.op("Add", attended, hidden))
        inner = graph.op("Gelu", graph.dense(hidden, *self.linear(f"{layer}.intermediate.dense")))
        outer = graph.dense(inner, *self.linear(f"{layer}.output.dense"))
        return self.norm(f"{layer}.output", graph.op("Add", outer, hidden))

    def _by_head(self, layer: str, role: str, hidden: str) -> str:
        graph = self.graph
        projected = graph.dense(hidden, *self.projecting(layer, role))
        return graph.op("Transpose", graph.op("Reshape", projected, graph.integers(0, self.heads, -1)), perm=[1, 0, 2])

    def _exact(self, name: str, rows: str) -> str:
        return self.graph.op("Gemm", rows, *self.linear(name), transB=1)


class _Deberta(_Bert):
    """It adds no positions to the words, but two scores for the distance between them."""

    projection = "{}_proj"
    scores_added = 3

    def embedded(self) -> str:
        graph = self.graph
        zero, one = graph.integers(0), graph.integers(1)
        rows = graph.slice(graph.slice(self._distances(), zero, self.length, 0), zero, self.length, 1)
        low, high = (graph.op("Reshape", graph.op(reduce, rows), one) for reduce in ("ReduceMin", "ReduceMax"))
        self._used = low, graph.op("Add", high, one)
        shape = graph.op("Concat", graph.integers(self.together), self.length, self.length, axis=0)
        self._rows = graph.op("Expand", graph.op("Cast", graph.op("Sub", rows, low), to=TensorProto.INT32), shape)
        self._columns = graph.op("Transpose", self._rows, perm=[0, 2, 1])
        table, (scale, shift) = self.tensor("encoder.rel_embeddings.weight"), self.linear("encoder.LayerNorm")
        spread = np.sqrt(table.var(-1, keepdims=True) + np.float32(self.config["layer_norm_eps"]))
        self._positions = (table - table.mean(-1, keepdims=True)) / spread * scale + shift
        return self.words()

    def pooled(self, first: str) -> str:
        return self.graph.op("Gelu", first)

    def scores(self, layer: str, heads: slice, queries: str, keys: str) -> str:
        graph = self.graph
        as_keys, as_queries = (self._table(layer, heads, role) for role in ("key", "query"))
        ahead = graph.op("GatherElements", graph.op("MatMul", queries, as_keys), self._rows, axis=2)
        back = graph.op("GatherElements", graph.op("MatMul", keys, as_queries), self._columns, axis=2)
        both = graph.op("Add", ahead, graph.op("Transpose", back, perm=[0, 2, 1]))
        return graph.op("Add", super().scores(layer, heads, queries, keys), both)

    def _table(self, layer: str, heads: slice, role: str) -> str:
        """The positions depend on no input, so they are projected here, and only the part in use is read."""
        weight, bias = self.projecting(layer, role)
        projected = (self._positions @ weight.T + bias).reshape(len(self._positions), self.heads, -1)
        used = self.graph.slice(projected.transpose(1, 2, 0)[heads].astype(np.float16), *self._used, 2)
        return self.graph.op("Cast", used, to=TensorProto.FLOAT)

    def _distances(self) -> Array:
        """For each pair of tokens, its row of the position table. Far distances share rows, on a log scale."""
        buckets, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        middle = buckets // 2
        signed = np.subtract.outer(np.arange(MOST_TOKENS), np.arange(MOST_TOKENS))
        ratio = np.log(np.maximum(abs(signed), middle) / middle) / np.log((longest - 1) / middle)
        rows = np.where(abs(signed) <= middle, signed, np.sign(signed) * (np.ceil(ratio * (middle - 1)) + middle))
        return np.asarray(np.clip(rows + buckets, 0, 2 * buckets - 1), dtype=np.int64)
