"""The engine that a unit of work uses."""

from worker.engine import Engine
from worker.tasks.stage import Job


def engine_for(job: Job) -> Engine:
    return Engine(job.warn)
