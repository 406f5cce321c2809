"""Exchange the printed address, or the token, for a cookie."""

from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from nightdesk.web import passes
from queue_specs.environment import workspace_root

COOKIE_SECONDS = 30 * 86_400
_STYLE = """:root { color-scheme: light dark; font: 1.05rem/1.55 system-ui, sans-serif }
main { max-width: 30rem; margin: 15vh auto; padding: 0 1.2rem }
h1 { font: 600 1.8rem Georgia, serif }
form { display: flex; flex-wrap: wrap; gap: .5rem } label { width: 100% }
input { flex: 1; min-width: 0 } input, button { font: inherit; padding: .4rem .8rem }"""
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to Nightdesk</title><style>{style}</style>
<main><h1>Sign in to Nightdesk</h1>
<p role="alert">{remark}</p>
<p>Run <code>nightdesk web</code> in the workspace, and open the address that it prints.</p>
<form method="post" action="{action}">
<label for="token">Or paste the token, from <code>.nightdesk/web-token</code> or your settings</label>
<input id="token" name="token" type="password" required autocomplete="current-password"><button>Sign in</button>
</form></main></html>"""


def page(remark: str = "") -> Response:
    headers = {"Content-Security-Policy": _POLICY, "WWW-Authenticate": "Bearer"}
    return HTMLResponse(_PAGE.format(style=_STYLE, remark=remark, action=passes.SIGN_IN), 401, headers)


class SignIn:
    def __init__(self, token: str) -> None:
        self._token, self._cookie = token, passes.cookie_name(token)

    def has_cookie(self, request: Request) -> bool:
        return passes.is_valid(self._token, "cookie", request.cookies.get(self._cookie, ""))

    async def respond(self, request: Request) -> Response:
        if request.method == "POST":
            typed = parse_qs((await request.body()).decode(errors="replace")).get("token", [""])[0].strip()
            return self._welcome(request) if passes.is_same(typed, self._token) else page("That is not the token.")
        if self.has_cookie(request):
            return RedirectResponse("/", 303)
        ticket = request.query_params.get("ticket", "")
        if not passes.redeem(workspace_root(), self._token, ticket):
            return page("That address has been used, or has expired." if ticket else "")
        return self._welcome(request)

    def _welcome(self, request: Request) -> Response:
        response, value = RedirectResponse("/", 303), passes.issue(self._token, "cookie", COOKIE_SECONDS)
        is_https = request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(self._cookie, value, COOKIE_SECONDS, secure=is_https, httponly=True, samesite="lax")
        return response
