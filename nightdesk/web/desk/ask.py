"""Ask: a new question, or a follow-up."""

from collections.abc import AsyncIterator, Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import FormData, UploadFile

from nightdesk.service import history, remote_plans, uploads
from nightdesk.service.morning import tonight
from nightdesk.web.desk.ask_form import AskForm, by_field
from nightdesk.web.desk.pages import page, see
from nightdesk.web.errors import status_of
from nightdesk.web.guard import MAX_UPLOAD_BYTES
from queue_specs.errors import Fault, NightdeskError, PlanError

router = APIRouter()


async def _posted(request: Request) -> AsyncIterator[FormData]:
    async with request.form() as posted:
        yield posted


@router.get("/ask")
def ask_page(question: str = "", after: str = "") -> Response:
    return _form_page(AskForm(question=question, after=after))


@router.post("/ask")
def ask(posted: Annotated[FormData, Depends(_posted)]) -> Response:
    form = AskForm.of(posted)
    if faults := [*_keep_uploads(posted, form), *form.faults()]:
        return _form_page(form, faults, 422)
    try:
        plan = form.plan()
        if form.documents:  # said either way, or a follow-up would keep the earlier run's
            plan["providers"] = remote_plans.usual_setup().providers if form.web_too else []
        accepted = remote_plans.submit(plan, now=form.when == "now")
    except NightdeskError as error:
        faults = error.faults if isinstance(error, PlanError) else [Fault("", str(error))]
        return _form_page(form, faults, status_of(error))
    return see(f"/runs/{accepted.id}")


def _keep_uploads(posted: FormData, form: AskForm) -> list[Fault]:
    """They are stored whatever else is wrong, since a page cannot fill a file field again."""
    faults = []
    for file in posted.getlist("files"):
        if isinstance(file, UploadFile) and file.filename:
            try:
                form.documents.append(uploads.store(file.filename, file.file))
            except NightdeskError as error:
                faults.append(Fault("documents", str(error)))
    return faults


def _form_page(form: AskForm, faults: Sequence[Fault] = (), status: int = 200) -> Response:
    values = {"form": form, "folders": uploads.folders(), "most_bytes": MAX_UPLOAD_BYTES}
    known: dict[str, object] = {"tonight": None, "earlier": None, "setup": None}
    try:  # the form comes back with what was typed, even if the ledger is away
        known["tonight"] = tonight()
        known["earlier"] = history.story(form.after) if form.after else None
        known["setup"] = remote_plans.usual_setup()
    except NightdeskError as error:
        faults = faults or [Fault("", str(error))]
    return page("ask.html", values | known | {"errors": by_field(list(faults))}, status)
