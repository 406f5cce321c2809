"""Every refusal as JSON of one shape: `detail` says what is wrong, and `errors` says it by field."""

from collections.abc import Mapping, Sequence

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from queue_specs.errors import ConflictError, Fault, InputError, NotFoundError, PlanError

_STATUSES = ((NotFoundError, 404), (ConflictError, 409), (InputError, 422), (RequestValidationError, 422))
_OF_THE_ROUTER = {
    404: "Nothing is at this address. Check its spelling.",
    405: "This address does not take that method. /docs lists what each takes.",
}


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


def wants_a_page(request: Request) -> bool:
    """Some HTTP libraries ask for HTML by default, but no browser sends the token in a header."""
    headers = request.headers
    return "text/html" in headers.get("accept", "") and not headers.get("authorization", "").lower().startswith(
        "bearer"
    )


def status_of(error: Exception) -> int:
    """A `NightdeskError` that is not the sender's fault is a service that is away."""
    if isinstance(error, HTTPException):
        return error.status_code
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def message_of(error: Exception) -> str:
    return _OF_THE_ROUTER.get(error.status_code, error.detail) if isinstance(error, HTTPException) else str(error)


def refusal_of(error: Exception) -> Response:
    if isinstance(error, RequestValidationError) and isinstance(error.body, bytes):
        return refusal(415, "The body is not marked as JSON. Send it with 'Content-Type: application/json'.")
    if isinstance(error, RequestValidationError):
        faults = [_fault(each["loc"], each["msg"]) for each in error.errors()[:5]]
    else:
        faults = error.faults if isinstance(error, PlanError) else []
    if faults:
        return refusal(422, " ".join(fault.message for fault in faults), faults)
    return refusal(
        status_of(error), message_of(error), headers=error.headers if isinstance(error, HTTPException) else None
    )


def _fault(place: Sequence[object], cause: str) -> Fault:
    field = ".".join(map(str, place[1:])) if place[1:] and isinstance(place[1], str) else str(place[0])
    return Fault(field, f"'{field}': {cause.removeprefix('Value error, ').rstrip('.')}.")


def _sendable(text: str) -> str:
    """JSON can bring half a character, which a message then quotes."""
    return text.encode(errors="replace").decode()
