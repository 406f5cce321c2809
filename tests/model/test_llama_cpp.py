"""Whole runs against a real server and a small model. docs/contributing.md says how to set it up."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.support import tides
from tests.support.home import until

pytestmark = [pytest.mark.opt_in, pytest.mark.timeout(3000)]


@pytest.fixture
def llama(tmp_path):
    program, weights = shutil.which("llama-server"), os.environ.get("TEST_GGUF")
    if not (program and weights):
        pytest.skip("needs llama-server on PATH, and the absolute path of a GGUF file in TEST_GGUF")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --parallel 1 --ctx-size 8192 --seed 1 --temp 0.2".split()

    def ready():
        assert server.poll() is None, (tmp_path / "llama.log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    with (tmp_path / "llama.log").open("wb") as log:
        server = subprocess.Popen([program, "--model", weights, *flags], stdout=log, stderr=log)
    try:
        until(ready, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        (tides.QUESTION, "two bulges"),
        ("How large is the tidal range in the Bay of Fundy?", "16 metres"),
        ("How do spring tides differ from neap tides?", "right angles"),
    ],
)
def test_a_small_real_model_carries_a_quick_plan_to_a_report_that_passes_an_audit(llama, home, db, question, quote):
    home.settings |= {"LLM_API_BASE": llama, "LLM_MODEL": "smollm2", "NIGHTDESK_MODEL_TIMEOUT": "900"}
    plan = {"question": question, "scope": "quick", "documents": tides.as_documents(home), "time_limit": 3000}
    home.run("run", home.write("tides.json", plan))

    report, calls = home.report("tides"), db.rows("SELECT * FROM model_call ORDER BY made_at")
    for call in calls:
        print(call.purpose, call.status, call.prompt_tokens, call.completion_tokens, call.error, call.reply)
    print((home.research / "tides/final.md").read_text(), (home.research / "tides/review.md").read_text())
    assert report["status"] == "complete"
    assert any(call.status == "done" and call.completion_tokens for call in calls)
    assert sum(call.prompt_tokens for call in calls) <= 8000
    assert any(quote in item["quote"] for finding in report["findings"] for item in finding["evidence"])
    home.run("export", "tides", "exported")
    home.run("audit", "exported")
