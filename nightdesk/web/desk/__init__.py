"""The desk's pages."""

from fastapi import APIRouter

router = APIRouter()
