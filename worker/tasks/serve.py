"""Run this process as the Celery worker for one queue."""

import gc
import importlib
import multiprocessing
import os
import sys
import tempfile
import threading
import time
import warnings
from contextlib import suppress

from celery import signals
from celery.exceptions import SecurityWarning
from psycopg import ProgrammingError

from ledger import workers
from ledger.database import Database, DatabaseDownError
from worker.language.detection import detect
from worker.models.chat.client import warm_up
from worker.tasks.app import app, use_broker
from worker.tasks.budget import stopping
from worker.tasks.leases import RENEW_EVERY
from worker.tasks.settings import COMPUTE, WorkerSettings, server_urls
from worker.tasks.setup import check_settings
from worker.tasks.steps import register_tasks

SHARED_BY_THE_POOL = (
    "jinja2",
    "tokenizers",
    "worker.pipeline.select.answering",
    "worker.pipeline.select.selection",
    "worker.pipeline.select.survey",
    "worker.pipeline.analyse.analyst",
    "worker.pipeline.read.html.reader",
    "worker.models.entailment",
)
"""Imported before the fork, so that they cost their time and memory once."""


def serve(queue: str, *, temporary: bool) -> int:
    database, broker = server_urls()
    check_settings()
    use_broker(broker)
    settings, name = WorkerSettings.load(), workers.name_of(queue, os.getpid())
    db = Database(database, patience=0, connections=1)

    def report_alive() -> None:
        while True:
            with suppress(DatabaseDownError, ProgrammingError):  # not up yet, or not yet migrated
                workers.report_alive(db, name, queue, temporary=temporary)
            time.sleep(RENEW_EVERY)

    def on_ready(**_: object) -> None:
        threading.Thread(target=report_alive, name="alive", daemon=True).start()
        if queue != COMPUTE:
            threading.Thread(target=warm_up, name="warm-up", daemon=True).start()

    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keeps Celery off our handlers
    warnings.filterwarnings("ignore", category=SecurityWarning)  # its worry about root is pickle; we take only JSON
    register_tasks(settings.longest_task)
    if queue == COMPUTE:
        for module in SHARED_BY_THE_POOL:
            importlib.import_module(module)
        detect("The first call loads the detector's model.")
        # The pool would make a folder for its nameless files, and a worker that is killed would leave it behind.
        multiprocessing.current_process()._config["tempdir"] = tempfile.gettempdir()  # type: ignore[attr-defined]
    gc.freeze()
    sys.setswitchinterval(0.05)  # the threads block often enough by themselves; forced switches only cost time
    pool, size = ("prefork", settings.processes) if queue == COMPUTE else ("threads", settings.threads)
    worker = app.Worker(
        hostname=name,
        queues=[queue],
        pool_cls=pool,
        concurrency=size,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
    )
    worker.start()
    with suppress(DatabaseDownError):
        workers.report_gone(db, name)
    return int(worker.exitcode or 0)
