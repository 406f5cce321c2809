"""End a run in the ledger as its last stage would."""

from ledger import runs
from worker.render.final import final_report


def end(tx, run, dossier):
    runs.end(tx, run, dossier, final_report(dossier))
