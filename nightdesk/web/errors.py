"""Every refusal as JSON of one shape: `detail` says what is wrong, and `errors` says it by field."""

from collections.abc import Mapping, Sequence

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from queue_specs.errors import ConflictError, Fault, InputError, NotFoundError, PlanError

_STATUSES = ((NotFoundError, 404), (ConflictError, 409), (InputError, 422))


class FieldError(BaseModel):
    field: str
    message: str


class Refusal(BaseModel):
    detail: str
    errors: list[FieldError] = []


def refusal(
    status: int, detail: str, faults: Sequence[Fault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    errors = [FieldError(field=_sendable(fault.field), message=_sendable(fault.message)) for fault in faults]
    body = Refusal(detail=_sendable(detail), errors=errors).model_dump_json()
    return Response(body, status, headers, "application/json")


def status_of(error: Exception) -> int:
    """Of a `NightdeskError`. One that is not the sender's fault is a service that is away."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def on_error(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError) and isinstance(error.body, bytes):
        return refusal(415, "The body is not marked as JSON. Send it with 'Content-Type: application/json'.")
    if isinstance(error, RequestValidationError):
        faults = [_fault(each["loc"], each["msg"]) for each in error.errors()[:5]]
    else:
        faults = error.faults if isinstance(error, PlanError) else []
    if faults:
        return refusal(422, " ".join(fault.message for fault in faults), faults)
    return refusal(status_of(error), str(error))


def _fault(place: Sequence[object], cause: str) -> Fault:
    field = ".".join(map(str, place[1:])) if place[1:] and isinstance(place[1], str) else str(place[0])
    return Fault(field, f"'{field}': {cause.removeprefix('Value error, ').rstrip('.')}.")


def _sendable(text: str) -> str:
    """JSON can bring half a character, which a message then quotes."""
    return text.encode(errors="replace").decode()
