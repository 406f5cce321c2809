"""Fill a template. The report's own templates are at hand too, and get the desk's frame in place of theirs."""

from collections.abc import Callable, Coroutine, Mapping
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import ChoiceLoader, Environment, PackageLoader

from nightdesk.web.desk import addresses, wording
from nightdesk.web.errors import status_of
from queue_specs.errors import NightdeskError
from worker.render import html
from worker.render.digest import dollars
from worker.render.escaping import printable, shorten
from worker.render.outcome import count, perhaps_more


class _PageRoute(APIRoute):
    """A refusal is a page too."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except NightdeskError as error:
                return page("refusal.html", {"message": str(error)}, status_of(error))
            except RequestValidationError as error:
                name = error.errors()[0]["loc"][-1]
                return page("refusal.html", {"message": f"The address has a wrong value for '{name}'."}, 422)

        return handle_or_explain


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute)


def page(template: str, values: Mapping[str, Any], status: int = 200) -> Response:
    return HTMLResponse(printable(_templates().get_template(template).render(values)), status)


def see(address: str) -> Response:
    return RedirectResponse(address, 303)


@cache
def _templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("nightdesk.web.desk"), PackageLoader("worker.render")])
    environment = html.templates().overlay(loader=loader)
    helpers = {"count": count, "dollars": dollars, "perhaps_more": perhaps_more, "shorten": shorten}
    environment.globals = {**environment.globals, **helpers, "to": addresses, "say": wording}
    environment.filters = {**environment.filters, "with_code": wording.with_code}
    return environment
