"""The stylesheet, the script and the icon."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request, Response

from ledger.records.base import sha256
from queue_specs.errors import NotFoundError

router = APIRouter()
_OWN = files("nightdesk.web.desk") / "static"
_ASSETS = {
    "report.css": (files("worker.render") / "templates" / "style.css", "text/css"),
    "desk.css": (_OWN / "desk.css", "text/css"),
    "desk.js": (_OWN / "desk.js", "text/javascript"),
    "icon.svg": (_OWN / "icon.svg", "image/svg+xml"),
}


@router.get("/static/{name}")
async def asset(name: str, request: Request) -> Response:
    if name not in _ASSETS:
        raise NotFoundError("The desk has no such file.")
    content = _content(name)
    headers = {"ETag": f'"{sha256(content)[:16]}"', "Cache-Control": "private, no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(None, 304, headers)
    return Response(content, 200, headers, _ASSETS[name][1])


@cache
def _content(name: str) -> bytes:
    return _ASSETS[name][0].read_bytes()
