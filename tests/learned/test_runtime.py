"""The runtime, on a tiny model that is made here and computed again in plain numpy."""

import json
import math
import random
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from worker.models import runtime
from worker.models.catalogue import Listed, listed
from worker.models.entailment import entailer
from worker.models.hub import ModelUnavailableError, model_file
from worker.models.runtime import Network
from worker.models.store import prepare
from worker.models.tokens import HubTokenizer, PieceTokenizer

SIZE, HEADS, WORDS = 64, 4, 30522
LAYER = "encoder.layer.0"
PAIR = ("Why are there two tides?", "The Moon pulls the sea [SEP] twice a day.")


@pytest.fixture
def weights():
    dice = np.random.default_rng(0)
    shapes = {
        "embeddings.word_embeddings": WORDS,
        "embeddings.position_embeddings": 512,
        "embeddings.token_type_embeddings": 2,
    }
    dense = [f"{LAYER}.attention.self.{role}" for role in ("query", "key", "value")]
    dense += [f"{LAYER}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    norms = [f"{part}.LayerNorm" for part in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output")]
    found = {
        f"{name}.weight": dice.normal(0, 0.2, (rows, SIZE))
        for name, rows in (shapes | dict.fromkeys(dense, SIZE)).items()
    }
    found |= {f"{name}.weight": dice.normal(1, 0.1, SIZE) for name in norms}
    found |= {f"{name}.bias": dice.normal(0, 0.1, SIZE) for name in dense + norms}
    return {name: values.astype(np.float32) for name, values in found.items()}


@pytest.fixture
def folder(weights, tmp_path, monkeypatch):
    vocabulary = model_file(listed("embedding").name, "tokenizer.json")
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "made"))
    (tmp_path / "tokenizer.json").write_bytes(vocabulary.read_bytes())
    config = {"model_type": "bert", "hidden_size": SIZE, "num_attention_heads": HEADS, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12}))
    save_file(weights, tmp_path / "model.safetensors")
    return tmp_path


def forward(weights, ids):
    def dense(name, rows):
        return rows @ weights[f"{LAYER}.{name}.weight"].T + weights[f"{LAYER}.{name}.bias"]

    def norm(name, rows):
        scaled = (rows - rows.mean(-1, keepdims=True)) / rows.std(-1, keepdims=True)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    places = {
        "word": ids,
        "position": range(len(ids)),
        "token_type": [int(n > ids.index(102)) for n in range(len(ids))],
    }
    hidden = norm(
        "embeddings", sum(weights[f"embeddings.{kind}_embeddings.weight"][list(at)] for kind, at in places.items())
    )
    q, k, v = (
        dense(f"attention.self.{role}", hidden).reshape(len(ids), HEADS, -1).swapaxes(0, 1)
        for role in ("query", "key", "value")
    )
    powers = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(SIZE / HEADS))
    mixed = (powers / powers.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(ids), -1)
    hidden = norm(f"{LAYER}.attention.output", hidden + dense("attention.output.dense", mixed))
    inner = dense("intermediate.dense", hidden)
    return norm(
        f"{LAYER}.output", hidden + dense("output.dense", inner * (1 + np.vectorize(math.erf)(inner / 2**0.5)) / 2)
    )


def test_a_model_in_a_folder_gives_in_8_bits_what_it_gives_in_floats(folder, weights):
    output = Network(Listed(str(folder))).run(PAIR)
    assert output.ids.count(102) == 2  # the text that spells a separator is no third one
    assert np.abs(output.values - forward(weights, output.ids)).mean() < 0.03


def test_it_is_converted_once_although_many_ask_and_again_when_its_weights_change(folder, weights):
    (folder / "made/nightdesk").mkdir(parents=True)
    with ThreadPoolExecutor(3) as pool:
        [graph] = {files.graph for files in pool.map(prepare, [Listed(str(folder))] * 3)}
    (graph.parent.with_name("draft")).mkdir()  # as a killed conversion leaves it
    save_file(weights | {"unused": np.zeros(9, np.float32)}, folder / "model.safetensors")
    newer = prepare(Listed(str(folder))).graph
    assert [path for path in graph.parents[1].iterdir() if path.is_dir()] == [newer.parent] != [graph.parent]


def test_an_idle_model_is_let_go_and_comes_back(folder, monkeypatch):
    monkeypatch.setattr(runtime, "IDLE", 0.2)
    network = Network(Listed(str(folder)))
    first, loaded = network.run(PAIR), weakref.ref(network.open())
    while loaded():
        time.sleep(0.05)
    assert (network.run(PAIR).values == first.values).all()


def test_a_model_of_another_kind_is_refused_with_the_cause(folder):
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelUnavailableError, match="not a BERT, RoBERTa or DeBERTa-v3 model"):
        Network(Listed(str(folder))).run(PAIR)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it reads Linux's list of mappings")
def test_the_judges_weights_are_mapped_from_one_file_that_processes_share():
    entailer(multilingual=False).odds(*PAIR)
    stored = prepare(listed("entailment")).graph.with_suffix(".weights")
    spans = [
        line.split()[0].split("-") for line in Path("/proc/self/maps").read_text().splitlines() if str(stored) in line
    ]
    assert sum(int(end, 16) - int(start, 16) for start, end in spans) > 200_000_000


@pytest.mark.parametrize("most", [None, 12, 31])
def test_the_judges_pieces_are_those_of_its_own_tokenizer(most):
    files, dice = prepare(listed("entailment")), random.Random(0)
    own, pieces = HubTokenizer(files.tokenizer), PieceTokenizer(files.graph.parent)
    parts = "The tide's|ﬁrst|  ebb\n|was 3.5 m|(Größe)|潮汐|max_wal_size|—|😀|\t".split("|")
    for _ in range(200):
        first, second = (" ".join(dice.choices(parts, k=dice.randint(1, 12))).strip() for _ in "ab")
        assert pieces.encode(first, most) == own.encode(first, most)
        assert pieces.encode((first, "It ebbs"), most) == own.encode((first, "It ebbs"), most)
        assert len(pieces.encode((first, second), most).ids) == len(own.encode((first, second), most).ids)


def test_text_that_spells_the_judges_separator_is_not_one():
    pieces = PieceTokenizer(prepare(listed("entailment")).graph.parent)
    ids = pieces.encode(PAIR).ids
    assert ids.count(ids[-1]) == 2
