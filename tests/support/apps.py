"""A page that has no text until its script has run."""

import shutil

import pytest

from tests.support.web import Reply
from worker.pipeline.fetch.chromium import PROGRAMS

needs_chromium = pytest.mark.skipif(not any(map(shutil.which, PROGRAMS)), reason="Chromium is not on PATH")
SHOW = """fetch('/data', {method: 'POST', body: 'tides'}).then(reply => reply.json()).catch(() => ['Try later.'])
    .then(texts => texts.forEach(text => root.appendChild(document.createElement('p')).textContent = text));"""


def serve_app(web, paragraphs, *, script="", markup=""):
    """Returns its URL. The shell has an ETag that never changes, as real ones do."""
    shell = f'<html><title>Tides</title><body><article id="root"></article>{markup}<script src="/app.js"></script>'

    def answer(request):
        unchanged = request.headers.get("if-none-match") == '"1"'
        return Reply(
            "" if unchanged else shell, 304 if unchanged else 200, {"Content-Type": "text/html", "ETag": '"1"'}
        )

    web.routes["/app"] = answer
    web.routes["/app.js"] = Reply("", 302, {"Location": "/bundle.js"})
    web.routes["/bundle.js"] = Reply(SHOW + script, headers={"Content-Type": "text/javascript"})
    web.routes["/data"] = Reply(paragraphs)
    return f"{web.url}/app"
