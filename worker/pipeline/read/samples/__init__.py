"""The documents that a mock run researches. Their town and all their figures are invented."""

from importlib.resources import files

FOLDER = "built-in-samples"


def sample_documents() -> list[tuple[str, bytes]]:
    """Each one's shown path and its bytes."""
    pages = sorted((page for page in files(__name__).iterdir() if page.name.endswith(".md")), key=lambda p: p.name)
    return [(f"{FOLDER}/{page.name}", page.read_bytes()) for page in pages]
