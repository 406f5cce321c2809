"""The desk's pages."""

from fastapi import APIRouter

from nightdesk.web.desk import ask, assets, morning, queue, report, search, sources, table

router = APIRouter()
for each in (assets, morning, ask, queue, report, sources, table, search):
    router.include_router(each.router)
