"""Start a run, watch it, stop it, and get its report."""

import json
from dataclasses import asdict
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Header, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict

from ledger.history.results import RunStory
from nightdesk.service import history, interventions, progress, proof, remote_plans
from nightdesk.service.downloads import download
from nightdesk.service.remote_plans import Accepted
from nightdesk.service.saving import MEDIA_TYPES
from nightdesk.web.streams import EventStream
from queue_specs.errors import ConflictError

MOST_REMARKS, LONGEST_REMARK = 3, 200
RunName = Annotated[str, Path(description="An id, a slug (its latest run), or the start of either.")]
Now = Annotated[bool, Query(description="Start at once, whatever the night's window says.")]
Key = Annotated[str | None, Header(description="The same key gives the same run, so a request is safe to send again.")]
# The plan's own reader takes the body, so that it is understood and refused as a file is.
_PLAN = {"schema": {"$ref": "#/components/schemas/Plan"}, "example": {"question": "Why are there two tides a day?"}}

router = APIRouter(prefix="/runs", tags=["Runs"])


class RunDetail(RunStory):
    waiting_for: str


class Limits(BaseModel):
    """In place of the plan's own."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"example": {}})

    time_limit: float | None = None
    token_limit: int | None = None
    cost_limit: float | None = None


@router.post(
    "", status_code=202, openapi_extra={"requestBody": {"required": True, "content": {"application/json": _PLAN}}}
)
async def start_run(request: Request, response: Response, now: Now = False, idempotency_key: Key = None) -> Accepted:
    """Start a run from the plan in the body. It answers once the run is stored."""
    accepted = await run_in_threadpool(remote_plans.submit_json, await request.body(), now=now, key=idempotency_key)
    return located(accepted, request, response)


@router.get("/{id}", name="api_run")
def run(id: RunName) -> RunDetail:
    """One run, as `nightdesk show --json` gives it, and `waiting_for`."""
    story = history.story(id)
    return RunDetail(**dict(story), waiting_for="" if story.finished_at else progress.of_run(str(story.id)).waiting_for)


@router.get("/{id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
def events(id: RunName) -> Response:
    """Progress as server-sent events. The last has the status that the run ended with."""
    states = progress.follow_run(progress.of_run(id).id)
    return EventStream(json.dumps(asdict(state), default=str) async for state in states)


@router.get(
    "/{id}/report", response_class=Response, responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}}
)
def report(
    id: RunName, format: Annotated[str, Query(json_schema_extra={"enum": list(MEDIA_TYPES)})] = "json"
) -> Response:
    """`final.json`, or any other format of `nightdesk save`. It answers 409 until the run has ended."""
    made = download(id, format)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(made.name, safe='')}"}
    if remarks := [remark[:LONGEST_REMARK] for remark in made.file.remarks[:MOST_REMARKS]]:
        headers["Nightdesk-Remarks"] = json.dumps(remarks)
    return Response(made.file.content, media_type=made.file.media_type, headers=headers)


@router.get("/{id}/findings/{n}")
def finding(id: RunName, n: int) -> dict[str, Any]:
    """One finding with its quotes, sources and checks, as `nightdesk why --json` gives it."""
    return proof.why(id, str(n))


@router.post("/{id}/cancel", status_code=202)
def cancel(id: RunName) -> Accepted:
    """Stop spending, and deliver what the run has. A slug names all of its open runs."""
    if not (halted := interventions.request_cancel(id)):
        raise ConflictError(f"The run {id} has ended, so there is nothing to cancel.")
    return _as_it_stands(str(halted[-1]))


@router.post("/{id}/resume", status_code=202)
def resume(id: RunName, limits: Limits | None = None) -> Accepted:
    """Go on with a failed, partial or cancelled run, without paying again for what was done."""
    return _as_it_stands(str(interventions.request_resume(id, limits.model_dump(exclude_none=True) if limits else {})))


def located(accepted: Accepted, request: Request, response: Response) -> Accepted:
    response.headers["Location"] = request.url_for("api_run", id=str(accepted.id)).path
    return accepted


def _as_it_stands(name: str) -> Accepted:
    state = progress.of_run(name)
    return Accepted(state.id, state.slug, state.status)
