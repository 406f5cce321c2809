"""Each model's graph, made once on a machine in the form that processes can map and so share."""

import shutil
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy

from ledger.records.base import fingerprint
from worker.models.catalogue import SAFETENSORS, Listed
from worker.models.hub import ModelUnavailableError, model_file

EXPORT_VERSION = 2
"""Raise it when `export` would give another graph."""
GRAPH = "model.onnx"


@dataclass(frozen=True)
class ModelFiles:
    graph: Path
    tokenizer: Path
    config: Path | None


def prepare(model: Listed) -> ModelFiles:
    """Download and convert what is missing. Raises `ModelUnavailableError`."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    config = model_file(model.name, "config.json") if model.weights == SAFETENSORS else None
    tokenizer, weights = model_file(model.name, "tokenizer.json"), model_file(model.name, model.weights)
    stat = weights.stat()
    edition = fingerprint([stat.st_size, stat.st_mtime, EXPORT_VERSION, version("onnxruntime"), _has_vnni()])[:12]
    home = Path(HF_ASSETS_CACHE) / "nightdesk" / f"{Path(model.name).name}-{fingerprint(model.name)[:8]}"
    if not (home / edition).is_dir():
        try:
            _make(home / edition, config, tokenizer, weights)
        except Exception as error:  # the weights' reader, onnx and its runtime each raise their own
            raise ModelUnavailableError(
                f"The model {model.name} could not be converted into {home} ({error}). "
                "Check that the folder can be written and has room, and that the model is of the right kind."
            ) from error
    return ModelFiles(home / edition / GRAPH, tokenizer, config)


def _make(folder: Path, config: Path | None, tokenizer: Path, weights: Path) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if folder.is_dir():
            return
        for outdated in filter(Path.is_dir, folder.parent.iterdir()):
            shutil.rmtree(outdated)
        (draft := folder.with_name("draft")).mkdir()
        if config:
            from worker.models.export.encoder import export
            from worker.models.export.pieces import export_pieces

            export_pieces(tokenizer, draft)
            export(config, weights, weights := draft / "plain.onnx")
        _pack(weights, draft / GRAPH)
        for plain in draft.glob("plain.*"):
            plain.unlink()
        draft.rename(folder)


def session_options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # the compute pool has a process for each core
    options.enable_mem_pattern = False  # it would plan afresh for each length of input
    return options


def _has_vnni() -> bool:
    return "AVX512_ICL" in numpy.show_config(mode="dicts")["SIMD Extensions"].get("found", ())


def _pack(source: Path, target: Path) -> None:
    """The runtime rearranges weights for the processor. Unless that is saved too, each process keeps its own copy."""
    import onnxruntime

    options = session_options()
    # Without VNNI, an x86 processor's fastest product of bytes overflows.
    options.add_session_config_entry("session.x64quantprecision", "0" if _has_vnni() else "1")
    options.optimized_model_filepath = str(target)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "model.weights")
    options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
    onnxruntime.InferenceSession(str(source), options, providers=["CPUExecutionProvider"])
