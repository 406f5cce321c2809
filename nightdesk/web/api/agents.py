"""The four statistics agents, each usable alone, and the check of a claim."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from nightdesk.service import agents, remote_plans, side_process
from nightdesk.service.remote_plans import Accepted
from nightdesk.web.api.runs import Key, Now, located

MOST_PAGES, MOST_CANDIDATES = 20, 100
Topic = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000),
    Field(examples=["electric car sales"]),
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
Count = Annotated[int, Field(ge=1, le=100)]

router = APIRouter(tags=["Agents"])


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Research(Asked):
    topic: Topic
    limit: Count = 10


class Orchestration(Asked):
    topic: Topic
    min_statistics: Count = 10


class Synthesis(Orchestration):
    urls: list[agents.WebAddress] = Field(min_length=1, max_length=MOST_PAGES)


class ToVerify(BaseModel):
    """Other fields are passed over, so the reply of `synthesize` can be sent as it is."""

    candidates: list[agents.Candidate] = Field(max_length=MOST_CANDIDATES)


class Verifications(BaseModel):
    results: list[agents.Verification]


class Claim(Asked):
    claim: Text
    evidence: Text


@router.post("/research")
def research(asked: Research) -> agents.SearchResults:
    """Search with the configured providers, best first. An outage gives 503, and never an empty list."""
    return side_process.call(agents.research, asked.topic, asked.limit)


@router.post("/synthesize")
def synthesize(asked: Synthesis) -> agents.Candidates:
    """Read the pages, and draw their statistics on the topic, each with its verbatim excerpt."""
    return side_process.call(agents.synthesize, asked.topic, asked.urls, asked.min_statistics)


@router.post("/verify")
def verify(asked: ToVerify) -> Verifications:
    """Fetch each page again, and look for the excerpt there, and for the value and unit in it."""
    return Verifications(results=side_process.call(agents.verify, asked.candidates))


@router.post("/orchestrate", status_code=202)
def orchestrate(
    asked: Orchestration, request: Request, response: Response, now: Now = False, idempotency_key: Key = None
) -> Accepted:
    """Start a run that searches, draws and verifies statistics until its report has enough."""
    plan = {"question": asked.topic, "min_statistics": asked.min_statistics}
    return located(remote_plans.submit(plan, now=now, key=idempotency_key), request, response)


@router.post("/check")
def check(asked: Claim) -> agents.ClaimVerdict:
    """Judge whether the evidence, which is a text, supports the claim."""
    return side_process.call(agents.check, asked.claim, asked.evidence)
