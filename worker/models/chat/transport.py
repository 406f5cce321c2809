"""Send one request with the `openai` SDK, under a total deadline.

HTTP timeouts start again with every byte, and some servers send spaces while they wait. Only cancelling ends
such a call, so each process keeps one event loop for its model calls.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from worker.calls.retry_after import retry_after
from worker.calls.shared import Json
from worker.models.chat.errors import BrokenOffError, RetryableError, TimedOutError
from worker.models.chat.replies import Response
from worker.models.chat.settings import ModelChoice

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_CONNECT_SECONDS = 5
_SHORTEST_SECRET = 12
"""A shorter key, such as "ollama", is a placeholder and may well be a word of the reply."""
_starting = threading.Lock()


def connect(choice: ModelChoice) -> tuple[asyncio.AbstractEventLoop, "AsyncOpenAI"]:
    """Slow the first time in a process, since it imports the SDK. It sends nothing."""
    with _starting:
        return _loop(os.getpid()), _client(os.getpid(), choice.url, choice.key, choice.variables.key)


def send(choice: ModelChoice, body: Json, seconds: float) -> Response:
    # As text: the SDK's own types take longer to build than the call, and do not validate the reply.
    return exchange(choice, lambda client: client.post("/chat/completions", body=body, cast_to=str), seconds)


def exchange(choice: ModelChoice, request: Callable[["AsyncOpenAI"], Awaitable[str]], seconds: float) -> Response:
    loop, client = connect(choice)
    response = asyncio.run_coroutine_threadsafe(_within(seconds, lambda: request(client)), loop).result()
    if choice.key and (response.status >= 300 or len(choice.key) >= _SHORTEST_SECRET):
        text = response.text.replace(choice.key, "[key]") if len(choice.key) > 5 else response.text
        return Response(response.status, text, response.retry_after)
    return response


async def _within(seconds: float, request: Callable[[], Awaitable[str]]) -> Response:
    import httpx2
    import openai

    try:
        async with asyncio.timeout(seconds):
            return Response(200, await request())
    except openai.APIStatusError as error:
        return Response(error.status_code, error.response.text, retry_after(error.response.headers))
    except TimeoutError:
        raise TimedOutError(f"it did not answer in time, within {seconds:.0f} s") from None
    except openai.APIError as error:
        cause = error.__cause__ or error
        if isinstance(cause, httpx2.ReadError | httpx2.RemoteProtocolError | httpx2.DecodingError):
            raise BrokenOffError(type(cause).__name__) from None
        raise RetryableError("it could not be reached", type(cause).__name__) from None


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model calls", daemon=True).start()
    return loop


@cache
def _client(pid: int, url: str, key: str, key_variable: str) -> "AsyncOpenAI":
    import httpx  # noqa: F401 (the SDK uses it if it is loaded, even while another thread is half way through that)
    import openai

    parts = urlsplit(url)
    client = openai.AsyncOpenAI(
        api_key=key or "none",  # never None, which would send OPENAI_API_KEY to whatever server this is
        base_url=parts._replace(query="").geturl(),
        default_query=dict(parse_qsl(parts.query)),
        max_retries=0,
        timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
    )
    client.admin_api_key = None
    if key_variable != "OPENAI_API_KEY":
        client.organization = client.project = None
    return client
