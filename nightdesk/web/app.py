"""The one application: the desk, the HTTP API and MCP."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

from nightdesk.web import desk
from nightdesk.web.errors import on_error
from nightdesk.web.guard import HEALTH, Guard
from queue_specs.errors import NightdeskError


def create_app(token: str, hosts: Collection[str] = ()) -> FastAPI:
    app = FastAPI(title="Nightdesk", version=version("nightdesk"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, hosts=hosts)
    app.add_exception_handler(NightdeskError, on_error)
    app.add_exception_handler(RequestValidationError, on_error)
    app.add_api_route(HEALTH, health, methods=["GET", "HEAD"], include_in_schema=False)
    app.include_router(desk.router, include_in_schema=False)
    return app


async def health() -> dict[str, str]:
    return {"status": "ok"}
