"""The engine that a unit of work uses."""

import time
from dataclasses import replace
from functools import lru_cache

from queue_specs.errors import InputError
from worker.engine import Engine
from worker.llm.budget import HALTS
from worker.llm.client import Model
from worker.llm.server import Server
from worker.llm.settings import ModelChoice, ModelSettings, configured_models
from worker.tasks.budget import LedgerBudget, LedgerNotes
from worker.tasks.stage import Job

REREAD_SECONDS = 30
"""A key that is corrected in .env takes effect without a restart."""


def engine_for(job: Job) -> Engine:
    run = job.run
    if run.setup.engine != "model" or run.stop_reason in HALTS:
        return Engine()
    try:
        choices, settings = _configuration(int(time.monotonic() / REREAD_SECONDS))
    except InputError as error:
        job.warn(f"The local engine took over from the model: a worker's settings are wrong. {error}")
        return Engine()
    # The run names the endpoint and the model; a worker supplies only the key that it has for that endpoint.
    if not (choice := next((each for each in choices if each.endpoint == run.setup.endpoint), None)):
        has = f"is set up for {choices[0].endpoint}" if choices else "has no model configured"
        job.warn(
            f"The local engine took over from the model: this run uses {run.setup.endpoint}, but a worker {has}. "
            "Give the scheduler and the workers the same model settings."
        )
        return Engine()
    server = Server(replace(choice, name=run.setup.model or choice.name), settings, job.pace, LedgerNotes(job.db))
    return Engine(Model(run.plan, settings, server, job.calls, LedgerBudget(job), job.warn))


@lru_cache(maxsize=1)
def _configuration(period: int) -> tuple[list[ModelChoice], ModelSettings]:
    return configured_models(), ModelSettings.load()
