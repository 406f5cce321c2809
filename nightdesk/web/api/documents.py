"""Documents for a plan to name."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field

from nightdesk.service import uploads

router = APIRouter(tags=["Runs"])


class Uploaded(BaseModel):
    paths: list[str] = Field(description="For a plan's `documents` or `rows`.")


@router.post("/uploads", status_code=201)
def upload(file: list[UploadFile]) -> Uploaded:
    """Keep one or more files in the workspace."""
    return Uploaded(paths=[uploads.store(each.filename or "", each.file) for each in file])
