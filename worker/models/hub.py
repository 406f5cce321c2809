"""Files of pretrained models, from the Hugging Face cache or the hub."""

from pathlib import Path

from queue_specs.errors import NightdeskError

MOST_TOKENS = 512
"""Of one input, for all the models in use."""


class ModelUnavailableError(NightdeskError):
    """A model's file is not on this machine and could not be downloaded."""


def model_file(repo: str, filename: str) -> Path:
    """A cached file costs no network call; a download shows a bar at a terminal. `repo` may also be a folder."""
    if Path(repo).is_absolute():
        if not (Path(repo) / filename).is_file():
            raise ModelUnavailableError(f"The model folder {repo} has no {filename}. Copy the file there.")
        return Path(repo) / filename
    if cached := _cached(repo, filename):
        return cached
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repo, filename))
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the file system's
        raise ModelUnavailableError(
            f"{filename} of the model {repo} could not be downloaded ({type(error).__name__}). "
            "Check that huggingface.co can be reached, or copy the model into the Hugging Face cache (HF_HOME)."
        ) from error


def _cached(repo: str, filename: str) -> Path | None:
    # The cache's layout is documented. Reading it here spares each process the import of the download client.
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE) / f"models--{repo.replace('/', '--')}"
    try:
        path = folder / "snapshots" / (folder / "refs/main").read_text().strip() / filename
    except OSError:
        return None
    return path if path.is_file() else None
