"""The night's window and cap, as the scheduler keeps them: who may start, who waits, and who must wrap up."""

import logging
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from uuid import UUID
from zoneinfo import ZoneInfo

from ledger import nights, runs, spending, watch
from ledger.database import Database
from ledger.records.night import Night, NightTerms, Spend
from ledger.runs import Run
from scheduler.night_settings import night_terms
from worker.models.chat.prices import BATCH_SHARE, price
from worker.models.chat.settings import ModelChoice, ModelSettings, configured_models
from worker.tasks import flow
from worker.tasks.batches.placing import refusal_note

log = logging.getLogger(__name__)
GRACE = timedelta(seconds=60)
"""After the window closes, for a run that is in its first cycle or is already writing."""
MARGIN = 1.5
"""A run is expected to take this much more than the usual one."""
LEAST_SHARE = 0.25
"""Of the cap. With that much left, one run may start even though it is expected to take more."""


class Admission:
    def __init__(self, db: Database) -> None:
        self._db, self.terms = db, night_terms()
        self._models, self._settings = configured_models(), ModelSettings.load()
        self._is_new, self._publish_at = True, 0.0
        self._night: Night | None = None
        self._spent_until: datetime | None = None

    def admit(self, only: runs.Only, slots: int) -> tuple[list[UUID], bool]:
        """The runs to start now, and whether others were made to wait for the next night, or freed."""
        self._share_terms(is_service=only is None)
        db, terms, was_new, self._is_new = self._db, self.terms, self._is_new, False
        if not terms:
            freed = was_new and only is None and nights.hold(db, only, None, None)
            return watch.admissible(db, only, slots), bool(freed)
        now = watch.clock(db)
        night = terms.night_at(now)
        reason: nights.Hold | None = None
        if now >= night.closes:
            reason = "night_window"
            if only is None:
                self._wind_down(now - night.closes)
        elif self._spent_until == night.ends:
            reason = "night_cap"
        # Runs are freed once a night, and only by the service: another scheduler or a command may know less.
        may_free, self._night = only is None and night != self._night, night
        if changed := (reason or may_free) and nights.hold(db, only, reason, night.ends):
            self._log(changed, reason, terms, night)
        ids = watch.admissible(db, only, slots)
        if ids and reason == "night_window":  # one may have been queued since the others were held
            ids = [run.id for run in runs.get_many(db, ids) if run.at_once]
        elif ids and terms.has_cap:
            admitted = self._affordable(runs.get_many(db, ids), terms, night)
            if len(admitted) < len(ids):  # the others may wait for hours, and their slots need not stand empty
                admitted += watch.admissible(db, only, slots, local=True)
            ids = list(dict.fromkeys(admitted))[: len(ids)]
        return ids, bool(changed)

    def _share_terms(self, *, is_service: bool) -> None:
        if self._is_new and is_service:
            nights.set_terms(self._db, None, self.terms)
        elif self._is_new:
            self.terms = self.terms or nights.published(self._db)
        if is_service and self.terms and time.monotonic() >= self._publish_at:
            nights.publish(self._db, self.terms)
            self._publish_at = time.monotonic() + nights.PUBLISH_EVERY

    def _wind_down(self, since_closing: timedelta) -> None:
        """A run that has read nothing goes on until it has, since its plan would be used up for an empty report."""
        for run in nights.unattended(self._db):
            in_a_later_cycle = run.cycle > 1 and flow.ORDER.index(run.stage) < flow.ORDER.index("write")
            if run.sources_read and (in_a_later_cycle or since_closing >= GRACE):
                flow.halt(self._db, run.id, "night_window")

    def _affordable(self, candidates: Sequence[Run], terms: NightTerms, night: Night) -> list[UUID]:
        """Only as many as can be expected to finish: fifty half-done reports are worth less than twenty whole ones."""
        if not any(map(_must_fit, candidates)):
            return [run.id for run in candidates]
        forecast, spenders = _Forecast(self._db, self._models, self._settings), nights.spenders(self._db)
        spent = nights.account(self._db, night.begins).spent
        promised = sum((forecast(Run.of(row)) - Spend(row.used_tokens, row.used_cost) for row in spenders), Spend())
        least = Spend(LEAST_SHARE * (terms.token_limit or 0), LEAST_SHARE * (terms.cost_limit or 0))
        is_alone, is_full, admitted = not spenders, False, []
        if nights.cap_was_reached(self._db, terms, night.begins):
            is_full, self._spent_until = True, night.ends
        for run in candidates:
            if _must_fit(run):
                expected = forecast(run)
                if is_full or not (spent + promised + (expected.up_to(least) if is_alone else expected)).fits(terms):
                    if is_alone:
                        self._spent_until = night.ends
                    is_full = True
                    continue
                promised, is_alone = promised + expected, False
            admitted.append(run.id)
        return admitted

    def _log(self, count: int, reason: nights.Hold | None, terms: NightTerms, night: Night) -> None:
        if reason:
            why = f"the window is {terms.window}" if reason == "night_window" else "too little is left under the cap"
            opening = night.ends.astimezone(ZoneInfo(terms.zone))
            log.info("%d more waiting for the next night, from %s: %s", count, f"{opening:%a %H:%M}", why)


def _must_fit(run: Run) -> bool:
    return run.setup.engine == "model" and not run.at_once


class _Forecast:
    """What a run can be expected to take: somewhat more than earlier runs of its scope, or else all that it may."""

    def __init__(self, db: Database, models: Sequence[ModelChoice], settings: ModelSettings) -> None:
        self._usual = cache(lambda scope: nights.usual_tokens(db, scope))
        self._is_refused = cache(lambda note: bool(spending.notes(db, [note])))
        self._models, self._settings = models, settings

    def __call__(self, run: Run) -> Spend:
        plan, usual = run.plan, None if run.plan.rows else self._usual(run.plan.scope)
        prompt, completion = (usual.prompt_tokens, usual.completion_tokens) if usual else (3, 1)
        scale = min(MARGIN if usual else plan.token_limit, plan.token_limit / max(1, prompt + completion))
        prompt, completion = int(scale * prompt), int(scale * completion)
        model = next((each for each in self._models if each.endpoint == run.setup.endpoint), None)
        cost = (price(model, self._settings, prompt, completion) if model else None) or 0
        if plan.batch_api and not self._is_refused(refusal_note(run.setup.endpoint, run.setup.model)):
            cost *= BATCH_SHARE
        return Spend(prompt + completion, cost if plan.cost_limit is None else min(cost, plan.cost_limit))
