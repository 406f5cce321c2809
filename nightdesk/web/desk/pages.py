"""Fill a template. The report's own templates are at hand too, and get the desk's frame in place of theirs."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from jinja2 import ChoiceLoader, Environment, PackageLoader

from nightdesk.web.desk import addresses, wording
from nightdesk.web.errors import message_of, status_of
from nightdesk.web.rooted import RootedPage, RootedRedirect
from worker.render import html
from worker.render.digest import dollars, outcome_of
from worker.render.escaping import printable, shorten
from worker.render.outcome import count, perhaps_more


def page(template: str, values: Mapping[str, Any], status: int = 200) -> Response:
    return RootedPage(printable(_templates().get_template(template).render(values)), status)


def refusal_page(error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        message = f"The address has a wrong value for '{error.errors()[0]['loc'][-1]}'."
    else:
        message = message_of(error)
    return page("refusal.html", {"message": message}, status_of(error))


def see(address: str) -> Response:
    return RootedRedirect(address, 303)


@cache
def _templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("nightdesk.web.desk"), PackageLoader("worker.render")])
    environment = html.templates().overlay(loader=loader)
    helpers = {"count": count, "dollars": dollars, "perhaps_more": perhaps_more, "shorten": shorten}
    environment.globals = {**environment.globals, **helpers, "outcome_of": outcome_of, "to": addresses, "say": wording}
    environment.filters = {**environment.filters, "with_code": wording.with_code}
    return environment
