"""Replies whose addresses stay under the request's root path, which is the only place where a browser is signed in."""

import re

from starlette.responses import HTMLResponse, RedirectResponse
from starlette.types import Receive, Scope, Send

_BEFORE_OWN_ADDRESS = re.compile(rb'\s(?:href|src|action|formaction)="(?=/)')
"""Only markup matches, since text has its quotation marks escaped."""


class RootedPage(HTMLResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.body = _BEFORE_OWN_ADDRESS.sub(rb"\g<0>" + scope["root_path"].encode(), self.body)
        self.headers["content-length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


class RootedRedirect(RedirectResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["location"] = scope["root_path"] + self.headers["location"]
        await super().__call__(scope, receive, send)
