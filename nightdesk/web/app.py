"""The one application: the desk, the HTTP API and MCP."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.routing import Route

from nightdesk.mcp.server import create_server
from nightdesk.mcp.tools import Tools
from nightdesk.web import api, desk
from nightdesk.web.desk.pages import refusal_page
from nightdesk.web.errors import refusal_of, wants_a_page
from nightdesk.web.guard import HEALTH, Guard
from nightdesk.web.openapi_page import add_openapi_page
from queue_specs.errors import NightdeskError


def create_app(token: str, hosts: Collection[str] = ()) -> FastAPI:
    mcp = _mcp_over_http()
    app = FastAPI(
        title="Nightdesk", version=version("nightdesk"), docs_url=None, redoc_url=None, lifespan=lambda _: mcp.run()
    )
    app.add_middleware(Guard, token=token, hosts=hosts)
    for kind in (NightdeskError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_api_route(HEALTH, health, methods=["GET", "HEAD"], include_in_schema=False)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp), methods=["POST"]))
    app.include_router(api.router)
    add_openapi_page(app)
    app.include_router(desk.router, include_in_schema=False)
    return app


async def health() -> dict[str, str]:
    return {"status": "ok"}


async def _refuse(request: Request, error: Exception) -> Response:
    """By who asks and not by route, since the desk's downloads are the API's."""
    return refusal_page(error) if wants_a_page(request) else refusal_of(error)


def _mcp_over_http() -> StreamableHTTPSessionManager:
    """It keeps no sessions and opens no streams, so a restart costs a client nothing. Runs are left to `serve`."""
    server = create_server(Tools(summon_workers=lambda **_: []))
    left_to_the_guard = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.streamable_http_app(json_response=True, stateless_http=True, transport_security=left_to_the_guard)
    return server.session_manager
