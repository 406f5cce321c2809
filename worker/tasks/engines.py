"""The engine that a unit of work uses."""

from dataclasses import replace

from ledger.records.lifecycle import HALTS
from queue_specs.errors import InputError
from worker.models.chat.client import Model
from worker.models.chat.prices import price
from worker.models.chat.server import Server
from worker.pipeline.engine import Engine
from worker.tasks.batches.placing import LedgerBatches
from worker.tasks.budget import LedgerBudget, LedgerNotes
from worker.tasks.configuration import configuration, model_at
from worker.tasks.memory import LedgerMemory
from worker.tasks.stage import Job


def engine_for(job: Job) -> Engine:
    run = job.run
    if run.setup.engine != "model" or run.stop_reason in HALTS:
        return Engine()
    try:
        configured, choices = model_at(run.setup.endpoint, run.setup.model), configuration()[0]
    except InputError as error:
        return _local_instead(job, f"a worker's settings are wrong. {error}")
    if not configured:
        has = f"is set up for {choices[0].endpoint}" if choices else "has no model configured"
        remedy = "Give the scheduler and the workers the same model settings."
        return _local_instead(job, f"this run uses {run.setup.endpoint}, but a worker {has}. {remedy}")
    (choice, settings), budget = configured, LedgerBudget(job)
    if run.night and run.night.cost_limit and price(choice, settings, 1, 1) is None:
        return _local_instead(
            job,
            f"the night has a cap in dollars, but a worker does not know the price of {choice.name}. "
            "Give it NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE.",
        )
    server = Server(choice, settings, job.pace, LedgerNotes(job.db), job.outages, job.slots)
    batches = LedgerBatches(budget, settings.batch_wait) if run.plan.batch_api else None
    model = Model(run.plan, settings, server, job.calls, budget, job.warn, batches, job.model_outcomes.add)
    if run.started_at:
        model = replace(model, today=run.started_at.astimezone().date())
    return Engine(model, LedgerMemory(job) if run.plan.schedule else None)


def _local_instead(job: Job, why: str) -> Engine:
    job.warn(f"The local engine took over from the model: {why}")
    job.model_outcomes.add("failed")
    return Engine()
