"""Morning: what came back."""

from fastapi import APIRouter, Response

from nightdesk.service.morning import morning, tonight
from nightdesk.web.desk.pages import page

router = APIRouter()


@router.get("/")
def morning_page(since: str = "") -> Response:
    return page("morning.html", {"digest": morning(since or None), "tonight": tonight(), "since": since})
