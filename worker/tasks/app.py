"""The Celery app. Messages are JSON and carry only ids and an epoch."""

import logging
import os
from typing import Any

import redis
from celery import Celery
from celery.backends.redis import RedisBackend
from kombu.exceptions import OperationalError
from kombu.transport.redis import Channel

from queue_specs.errors import NightdeskError
from worker.tasks.settings import NETWORK

log = logging.getLogger(__name__)
BROKER_ERRORS = (OperationalError, redis.RedisError, OSError)
AT_ONCE, SOON, IN_TURN = 0, 3, 6
"""Joins go first, and then runs that have scored their pages. In step with each other, all runs would wait for pages or
for the model at the same time, with the processors idle. Probes go last, so none overtakes a message."""

# Celery lets these outrank its configuration, and they would be meant for some other app.
for _name in ("CELERY_BROKER_URL", "CELERY_RESULT_BACKEND"):
    os.environ.pop(_name, None)

app = Celery("nightdesk")
app.conf.update(
    task_default_queue=NETWORK,
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    # Results live in the ledger; the backend only counts a chord's members.
    task_ignore_result=True,
    result_expires=3600,
    result_backend_thread_safe=True,
    # A message that cannot be sent is not worth waiting for: the scheduler re-issues lost runs.
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    broker_transport_options={
        "socket_timeout": 10,
        "socket_connect_timeout": 5,
        "socket_keepalive": True,
        # A copy of each message in hand would be redelivered only after an hour, long after the scheduler has acted.
        "ack_emulation": False,
    },
    redis_socket_timeout=10,
    redis_socket_connect_timeout=5,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_send_task_events=True,
    worker_disable_rate_limits=True,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_proc_alive_timeout=60,
    worker_lost_wait=1,
    worker_max_memory_per_child=4_000_000,
)


class BrokerDownError(NightdeskError):
    pass


class ChordCounter(RedisBackend):  # type: ignore[misc]
    """Nobody waits for a result. The stock backend would subscribe to each, and never read what it is sent."""

    def add_pending_result(self, result: Any, *_: Any, **__: Any) -> Any:
        return result

    remove_pending_result = add_pending_result


def use_broker(url: str) -> None:
    """One process may use several workspaces in turn, so connections to an earlier broker are dropped."""
    if app.conf.broker_url != url:
        app.conf.update(broker_url=url, result_backend=f"{__name__}:{ChordCounter.__name__}+{url}")
        app._pool = app.amqp._producer_pool = app._backend_cache = None


def send(task: str, queue: str, /, **arguments: str) -> bool:
    """For a message that its sender repeats until it has been acted on. False if the broker is down."""
    try:
        app.send_task(f"nightdesk.{task}", kwargs=arguments, queue=queue, priority=IN_TURN, ignore_result=True)
    except BROKER_ERRORS as error:
        log.warning("the broker does not answer: %s", error)
        return False
    return True


def check_broker(url: str) -> None:
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as broker:
            broker.ping()
    except redis.RedisError as error:
        raise BrokerDownError(
            f"The broker does not answer ({error}). Start it, or correct NIGHTDESK_BROKER_URL."
        ) from None


def _survive_broker_restarts() -> None:
    """kombu 5.7 may ask a closed channel for its connection while Redis restarts, and then crashes or hangs.

    Reported as a connection error, the same moment leads to an ordinary reconnect.
    """
    channel_class: Any = Channel
    original = channel_class._connparams

    def connparams(channel: Any, *args: Any, **kwargs: Any) -> Any:
        if channel.connection is None or channel.connection.client is None:
            raise redis.ConnectionError("the channel is closed")
        return original(channel, *args, **kwargs)

    channel_class._connparams = connparams


_survive_broker_restarts()
