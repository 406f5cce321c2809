"""Server-sent events, with a limit on how many streams are open."""

from collections.abc import AsyncIterator

from sse_starlette import EventSourceResponse
from starlette.types import Receive, Scope, Send

from nightdesk.web.errors import refusal

MOST_STREAMS = 100


class EventStream(EventSourceResponse):
    """Sends each text as the data of one event."""

    _open = 0

    def __init__(self, texts: AsyncIterator[str]) -> None:
        super().__init__(texts, sep="\n", send_timeout=30)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if EventStream._open >= MOST_STREAMS:
            detail = f"{MOST_STREAMS} progress streams are open, which is the most. Close one, or ask for the run."
            await refusal(429, detail, headers={"Retry-After": "5"})(scope, receive, send)
            return
        EventStream._open += 1
        try:
            await super().__call__(scope, receive, send)
        finally:
            EventStream._open -= 1
