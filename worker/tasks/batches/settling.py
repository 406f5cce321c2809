"""End a batch in the ledger: book what its lines cost, and say what becomes of those without an answer."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from ledger import batch_requests, batches, runs, spending
from ledger.database import Database, Row, Transaction
from ledger.records.usage import LATE, ModelCall
from worker.models.chat.errors import ModelError
from worker.models.chat.prices import BATCH_SHARE, price, price_of
from worker.models.chat.replies import Completion, Response, interpret
from worker.models.chat.settings import ModelChoice, ModelSettings


@dataclass(frozen=True)
class Ending:
    status: str
    cause: str
    """Why the calls that got no answer are made directly."""
    results: Mapping[str, Response] = field(default_factory=dict)
    again: bool = False
    """Instead they go into another batch."""
    smaller: bool = False
    """Instead they go into a smaller batch, as long as one can be smaller."""
    may_be_billed: bool = False


def as_reused(call: ModelCall, made: Completion) -> ModelCall:
    taken = {"reply": made.text, "prompt_tokens": made.prompt_tokens, "completion_tokens": made.completion_tokens}
    return call.model_copy(update={"status": "done", "cost": 0, "cached": True, "batched": False, **taken})


def settle(db: Database, batch: Row, ending: Ending, choice: ModelChoice, settings: ModelSettings) -> bool:
    """False if another look has ended the batch, or has taken it further."""

    def under_lock(tx: Transaction) -> bool:
        tx.lock(batch_requests.LOCK)
        if not batches.end(tx, batch, ending.status):
            return False
        requests, paid = batch_requests.of_batch(tx, batch.id), set()
        half = math.ceil(len({request.key for request in requests}) / 2)
        for request in requests:
            is_late = request.status != "sent"
            whose = request.run_id, request.sitting
            call = spending.call(tx, *whose, LATE * is_late + request.key)
            made = _completion(ending.results.get(request.key), call, choice)
            if made and not (is_late and request.key in paid):
                call = as_reused(call, made) if request.key in paid else _as_paid(call, made, choice, settings)
                spending.record(tx, *whose, call.model_copy(update={"saving": 0}) if is_late else call)
                batch_requests.answer(tx, request, asdict(made))
                paid.add(request.key)
            elif not is_late and ending.smaller and request.most_lines != 1:
                batch_requests.queue_again(tx, request, half)
            elif not is_late and ending.again and request.key not in ending.results:
                batch_requests.queue_again(tx, request, request.most_lines)
            else:
                (spending.write_off if ending.may_be_billed else spending.release)(tx, *whose, call.key)
                batch_requests.hand_back(tx, request, ending.cause)
        runs.recount(tx, {request.run_id for request in requests})
        runs.notify(tx)
        return True

    return db.transact(under_lock)


def _completion(response: Response | None, call: ModelCall, choice: ModelChoice) -> Completion | None:
    """A line that failed is not billed. The direct call meets the same fault, and knows what to do about it."""
    with suppress(ModelError):
        return interpret(response, call.prompt_tokens, call.completion_tokens, choice) if response else None
    return None


def _as_paid(call: ModelCall, made: Completion, choice: ModelChoice, settings: ModelSettings) -> ModelCall:
    cost = price_of(made, choice, settings, BATCH_SHARE)
    listed = price(choice, settings, made.prompt_tokens, made.completion_tokens)
    saving = max(0, (cost / BATCH_SHARE if listed is None else listed) - cost)
    return as_reused(call, made).model_copy(update={"cost": cost, "saving": saving, "cached": False, "batched": True})
