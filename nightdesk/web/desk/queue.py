"""Queue: what is at work, what waits, and the standing questions."""

from typing import Annotated, Literal
from urllib.parse import urlunsplit
from uuid import UUID

from fastapi import APIRouter, Form, Request, Response

from nightdesk.servers.flower import FlowerSettings
from nightdesk.service import interventions, standing
from nightdesk.service.status import describe_notice, night_status
from nightdesk.web.desk.pages import page, see

router = APIRouter()


@router.get("/queue")
def queue_page(request: Request) -> Response:
    night = night_status()
    values = {"night": night, "notices": list(map(describe_notice, night.unsent_notices))}
    return page("queue.html", values | {"stopped": interventions.resumable(), "flower": _flower(request)})


@router.post("/runs/{run_id}/cancel")
def cancel(run_id: UUID) -> Response:
    interventions.request_cancel(str(run_id))
    return see("/queue")


@router.post("/runs/{run_id}/resume")
def resume(run_id: UUID) -> Response:
    return see(f"/runs/{interventions.request_resume(str(run_id), {})}")


@router.post("/standing")
def change_standing(
    slug: Annotated[str, Form()], action: Annotated[Literal["pause", "continue", "stop"], Form()]
) -> Response:
    if action == "stop":
        standing.stop([slug])
    else:
        standing.set_paused(slug, action == "pause")
    return see("/queue#standing")


def _flower(request: Request) -> str | None:
    """`serve` tells its web process the port. Flower has its own password."""
    settings = FlowerSettings.load()
    is_on_every_address = settings.flower_address in ("0.0.0.0", "::")
    host = (request.url.hostname or "") if is_on_every_address else settings.flower_address
    place = f"{f'[{host}]' if ':' in host else host}:{settings.flower_port}"
    return urlunsplit(("http", place, "/", "", "")) if settings.flower_port else None
