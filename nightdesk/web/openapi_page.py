"""The API's description, and Swagger UI for it, with nothing loaded from elsewhere."""

from typing import Any

from fastapi import FastAPI
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles

from nightdesk.web.rooted import RootedPage
from queue_specs.plan import Plan

# FastAPI's own page starts Swagger UI from an inline script, which the policy forbids.
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Nightdesk API</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/swagger/swagger-ui.css">
<div id="api"></div>
<script src="/docs/swagger/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script></html>"""
_START = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#api", validatorUrl: null});'


def add_openapi_page(app: FastAPI) -> None:
    app.add_api_route("/docs", lambda: RootedPage(_PAGE), include_in_schema=False)
    app.add_api_route("/docs/start.js", lambda: Response(_START, media_type="text/javascript"), include_in_schema=False)
    app.mount("/docs/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    of_routes = app.openapi

    def with_the_plan() -> dict[str, Any]:
        description, plan = of_routes(), Plan.model_json_schema(ref_template="#/components/schemas/{model}")
        description["components"]["schemas"] |= {**plan.pop("$defs"), "Plan": plan}
        return description

    app.openapi = with_the_plan  # type: ignore[method-assign]
