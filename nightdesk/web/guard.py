"""What every request passes before any route sees it, and the headers that every reply gets."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nightdesk.web import passes, sign_in
from nightdesk.web.errors import refusal, refusal_of, wants_a_page
from queue_specs.reader import MAX_BYTES

HEALTH = "/health"
MAX_UPLOAD_BYTES = 100_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",  # under no-referrer, a browser would send our own forms with the origin null
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
"""A route that sets one of these itself keeps its own."""
_READING = ("GET", "HEAD")
_TAKE_FILES = ("/ask", "/api/v1/uploads")


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str]) -> None:
        self._app, self._token, self._sign_in = app, token, sign_in.SignIn(token)
        self._names = {"localhost", *(_host_name(host) for host in hosts)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        scope = {**scope, "root_path": self._sign_in.root_of(scope["path"])}
        limit = _body_limit(Request(scope))
        request = Request(scope, _limited(receive, limit))
        try:
            own_reply = await self._own_reply(request, limit)
        except HTTPException as error:
            own_reply = refusal_of(error)
        await (own_reply or self._app)(scope, request.receive, send_with_headers)

    async def _own_reply(self, request: Request, limit: int) -> Response | None:
        """None lets the request through."""
        path, headers = _route_path(request), request.headers
        if not self._is_our_host(headers.get("host", "")):
            raise HTTPException(403, "This server is not known by that name. Add it to NIGHTDESK_WEB_HOSTS.")
        if path == HEALTH and request.method in _READING:
            return None
        if _is_from_elsewhere(request):
            raise HTTPException(403, "Another site's page made this request. Open Nightdesk's own address.")
        if path == passes.SIGN_IN:
            return await self._sign_in.respond(request)
        scheme, _, shown = headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and passes.is_same(shown.strip(), self._token)):
            if not self._sign_in.has_cookie(request):
                return _ask_for_the_token(request)
            if request.method not in _READING and not ("origin" in headers or "sec-fetch-site" in headers):
                raise HTTPException(403, "With the cookie, a change needs an Origin header. Or send the token.")
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        return None

    def _is_our_host(self, host: str) -> bool:
        """A stranger's page can point a name of its own at this machine, but not a number."""
        name = _host_name(host)
        try:
            ip_address(name)
        except ValueError:
            return name in self._names
        return True


def _route_path(request: Request) -> str:
    path: str = request.scope["path"]
    return path.removeprefix(request.scope["root_path"])


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_from_elsewhere(request: Request) -> bool:
    """Another port of this machine is elsewhere too. A link from there may be followed."""
    headers = request.headers
    if "origin" in headers and headers["origin"].partition("://")[2].lower() != headers["host"].lower():
        return True
    is_a_link = request.method in _READING and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not is_a_link


def _ask_for_the_token(request: Request) -> Response:
    if wants_a_page(request):
        return sign_in.page(request)
    detail = "Send 'Authorization: Bearer TOKEN'. The token is NIGHTDESK_WEB_TOKEN, or is in .nightdesk/web-token."
    return refusal(401, detail, headers={"WWW-Authenticate": "Bearer"})


def _body_limit(request: Request) -> int:
    """Files are spooled to disk, and any other body is held in memory."""
    has_files = request.headers.get("content-type", "").startswith("multipart/form-data")
    return MAX_UPLOAD_BYTES if has_files and _route_path(request) in _TAKE_FILES else MAX_BYTES


def _limited(receive: Receive, limit: int) -> Receive:
    """A body need not declare its length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return counting


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The request is larger than {limit // 1_000_000} MB. Send less at a time.")
