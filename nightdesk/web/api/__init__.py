"""The HTTP API."""

from fastapi import APIRouter, Security
from fastapi.security import HTTPBearer

from nightdesk.web.api import agents, documents, history, runs
from nightdesk.web.errors import Refusal

PREFIX = "/api/v1"

router = APIRouter(
    prefix=PREFIX,
    dependencies=[Security(HTTPBearer(auto_error=False))],  # only for the OpenAPI page: the guard checks the token
    responses={"4XX": {"model": Refusal}},
)
for part in (runs, history, agents, documents):
    router.include_router(part.router)
