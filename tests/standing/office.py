from ledger import runs
from ledger.history import overview
from scheduler.standing import Timetable
from tests.spine.test_intake import PLAN, Queue

WEEKLY = PLAN | {"schedule": "0 2 * * 1"}


class Office(Queue):
    """The scheduler's parts over a real ledger, with no workers: a test ends the runs itself."""

    def drop(self, name="tides.json", plan=WEEKLY):
        self.write(name, plan)
        self.settle()

    def plans(self):
        return {plan.slug: dict(plan) for plan in overview.standing_plans(self.db)}

    def next_at(self):
        return self.plans()["tides"]["next_at"]

    def tick(self, now):
        return Timetable(self.db, self.workspace).queue_due(now)

    def end_runs(self):
        self.db.execute(
            "UPDATE run SET status = 'complete', finished_at = now(), exported_at = now() WHERE exported_at IS NULL"
        )

    def runs(self):
        return [runs.Run.of(row) for row in self.db.rows("SELECT * FROM run ORDER BY received_at")]

    def warnings(self):
        return " ".join(runs.dossier_of(self.db, self.runs()[-1].id).warnings)
