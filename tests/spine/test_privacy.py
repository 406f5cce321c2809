import os
import subprocess
import sys

from huggingface_hub.constants import HF_HUB_CACHE


def test_the_embedding_runtime_keeps_no_device_id_or_events_to_upload(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "CI"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    embed = "from worker.models.embeddings import embedder; embedder().similarity('tide', 'moon')"
    subprocess.run([sys.executable, "-c", embed], env=environment, check=True)
    assert list(tmp_path.rglob(".onnxruntime")) == []
