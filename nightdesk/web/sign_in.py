"""Exchange the printed address, or the token, for a cookie."""

from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from nightdesk.web import passes
from nightdesk.web.errors import wants_a_page
from queue_specs.environment import workspace_root

COOKIE_SECONDS = 30 * 86_400
_STYLE = """:root { color-scheme: light dark; font: 1.05rem/1.55 system-ui, sans-serif }
main { max-width: 30rem; margin: 15vh auto; padding: 0 1.2rem }
h1 { font: 600 1.8rem Georgia, serif }
form { display: flex; flex-wrap: wrap; gap: .5rem } label { width: 100% }
input { flex: 1; min-width: 0 } input, button { font: inherit; padding: .4rem .8rem }"""
_TO_THE_SECRET_PATH = """const root = localStorage.getItem("nightdesk-root");
if (root && !location.pathname.startsWith(root))
  location.replace(root + location.pathname.slice(1) + location.search + location.hash);"""
"""So a plain address works in a browser that is signed in. desk.js stores the path, where no other port can read it."""
_STYLE_HASH, _SCRIPT_HASH = (b64encode(sha256(it.encode()).digest()).decode() for it in (_STYLE, _TO_THE_SECRET_PATH))
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; script-src 'sha256-{_SCRIPT_HASH}'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to Nightdesk</title><style>{style}</style>{script}
<main><h1>Sign in to Nightdesk</h1>
<p role="alert">{remark}</p>
<p>Run <code>nightdesk web</code> in the workspace, and open the address that it prints.</p>
<form method="post" action="{action}">
<label for="token">Or paste the token, from <code>.nightdesk/web-token</code> or your settings</label>
<input id="token" name="token" type="password" required autocomplete="current-password"><button>Sign in</button>
</form></main></html>"""


def page(request: Request, remark: str = "") -> Response:
    headers = {"Content-Security-Policy": _POLICY, "WWW-Authenticate": "Bearer"}
    script = f"<script>{_TO_THE_SECRET_PATH}</script>" if request.method == "GET" else ""
    return HTMLResponse(_PAGE.format(style=_STYLE, script=script, remark=remark, action=passes.SIGN_IN), 401, headers)


class SignIn:
    def __init__(self, token: str) -> None:
        self._token, self._cookie, self._secret_path = token, passes.cookie_name(token), passes.secret_path(token)

    def root_of(self, path: str) -> str:
        """Every route is also served under the secret path, which alone lets nobody in."""
        is_under = passes.is_same(path[: len(self._secret_path) + 1], f"{self._secret_path}/")
        return self._secret_path if is_under else ""

    def has_cookie(self, request: Request) -> bool:
        return passes.is_valid(self._token, "cookie", request.cookies.get(self._cookie, ""))

    async def respond(self, request: Request) -> Response:
        if request.method == "POST":
            typed = parse_qs((await request.body()).decode(errors="replace")).get("token", [""])[0].strip()
            is_right = passes.is_same(typed, self._token)
            return self._welcome(request) if is_right else page(request, "That is not the token.")
        if self.has_cookie(request):
            return RedirectResponse(self._home(request), 303)
        ticket = request.query_params.get("ticket", "")
        if not passes.redeem(workspace_root(), self._token, ticket):
            return page(request, "That address has been used, or has expired." if ticket else "")
        return self._welcome(request)

    def _welcome(self, request: Request) -> Response:
        home = self._home(request)
        response, value = RedirectResponse(home, 303), passes.issue(self._token, "cookie", COOKIE_SECONDS)
        is_https = request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(
            self._cookie, value, COOKIE_SECONDS, path=home, secure=is_https, httponly=True, samesite="lax"
        )
        return response

    def _home(self, request: Request) -> str:
        """A program's cookie goes only where the program sends it, so it is good at the plain addresses."""
        is_a_browser = wants_a_page(request) and request.headers.get("user-agent", "").startswith("Mozilla/")
        return f"{self._secret_path}/" if is_a_browser else "/"
