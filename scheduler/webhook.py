"""Tell a webhook what came back. Each notice is stored first, and sent from the ledger by a thread of its own."""

import json
import logging
import re
import threading
from datetime import UTC, date, datetime
from importlib.metadata import version
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from pydantic import SecretStr, field_validator

from ledger import notices
from ledger.database import Database, DatabaseDownError, Row, Transaction
from queue_specs.environment import Settings
from scheduler.workspace import Workspace
from worker.pipeline.fetch.replies import REDIRECTS, FetchError, Reply
from worker.render import digest as layout

log = logging.getLogger(__name__)
SECONDS = 10
"""For one try."""
LEASE = SECONDS + 5
MOST_TRIES = 20
LONGEST_PAUSE = 3600
LONGEST_TEXT = 3500
"""Chat tools refuse or cut a longer message."""
MAY_PASS = (408, 409, 425, 429)
LONGEST_FOR_DISCORD = 2000
_DISCORD = re.compile(r"/api(/v\d+)?/webhooks/\d+/[\w-]+/?")
_GOOGLE_CHAT = re.compile(r"/v1/spaces/[\w-]+/messages")
_CALLS_PEOPLE = re.compile(r"<(?=[!@#a-z])|(?<!\w)@(?=\w)", re.I)


class WebhookSettings(Settings):
    webhook_url: SecretStr | None = None
    """Where the digest is sent when the queue empties."""
    webhook_quotes_documents: bool = False
    """Let the webhook see sentences from local documents."""

    @field_validator("webhook_url")
    @classmethod
    def _is_http(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret and not _is_http_url(secret.get_secret_value()):
            raise ValueError("not an http(s) URL. Write it like https://chat.example/hooks/TOKEN")
        return secret


class Webhook:
    """Any number of these may work on one ledger at once."""

    def __init__(self, db: Database, workspace: Workspace, url: SecretStr, *, quotes_documents: bool = False) -> None:
        self.db, self.workspace, self._url, self._quotes_documents = db, workspace, url, quotes_documents
        self._sender: threading.Thread | None = None

    def announce(self) -> None:
        """Store a notice of all that has happened since the last one, if anything has."""

        def under_lock(tx: Transaction) -> None:
            from scheduler.digest import gather, reconcile  # late: a run starts without SQLAlchemy

            tx.lock("notices")
            if news := notices.news(tx):
                notice_id, (since, until) = uuid4(), news
                digest = gather(tx, since, hide_documents=not self._quotes_documents)
                body = notice_body(
                    notice_id, reconcile(tx, self.workspace, digest), self.workspace.shown(self.workspace.research)
                )
                notices.add(tx, notice_id, body, until)

        try:
            if notices.news(self.db):
                self.db.transact(under_lock)
        except DatabaseDownError:
            raise
        except Exception:  # the scheduler would meet it again on each start, and no run would move
            log.exception("could not make the digest for the webhook")

    def send_in_background(self) -> None:
        if not self.is_sending() and notices.any_due(self.db):
            self._sender = threading.Thread(target=self.send_due, name="webhook", daemon=True)
            self._sender.start()

    def is_sending(self) -> bool:
        return self._sender is not None and self._sender.is_alive()

    def send_due(self) -> None:
        try:
            while notice := notices.claim(self.db, LEASE):
                self._try(notice)
        except DatabaseDownError:
            return  # the lease runs out, and the notice goes again under its id

    def _try(self, notice: Row) -> None:
        asked, refused = 0.0, False
        try:
            reply = self._post(notice)
        except FetchError as error:
            # Its words may name the host, which with some receivers is the secret.
            host = urlsplit(self._url.get_secret_value()).hostname or ""
            cause = re.sub(rf"\b({re.escape(host)}|{re.escape(host.encode('idna').decode())})\b", "[host]", str(error))
        except Exception as error:  # a traceback could show the URL
            cause = f"it could not be sent ({type(error).__name__})"
        else:
            if 200 <= reply.status < 300:
                notices.end(self.db, notice.id, "sent")
                log.info("the webhook took digest %s", notice.id)
                return
            cause, asked = f"it answered {reply.status_line}", reply.retry_after or 0
            cause += ", and redirects are not followed" if reply.status in REDIRECTS else ""
            refused = reply.status < 500 and reply.status not in MAY_PASS
        trouble = f"the webhook did not take digest {notice.id}: {cause}"
        if refused or notice.attempts >= MOST_TRIES:
            notices.end(self.db, notice.id, "failed", cause)
            log.error("%s. Given up; check NIGHTDESK_WEBHOOK_URL.", trouble)
        else:
            backoff = min(2 ** (notice.attempts - 1), LONGEST_PAUSE)
            notices.put_off(self.db, notice.id, cause, backoff=backoff, asked=asked)
            log.warning("%s; the next try is in %.0f s", trouble, max(backoff, asked))

    def _post(self, notice: Row) -> Reply:
        from worker.pipeline.fetch.client import Bounds, send

        url = self._url.get_secret_value()
        headers = {"Content-Type": "application/json", "User-Agent": f"Nightdesk/{version('nightdesk')}"}
        headers["Idempotency-Key"] = str(notice.id)
        bounds = Bounds(SECONDS, max_bytes=0, allowed=None, truncate=True)
        return send(url, bounds, headers, content=_for_receiver(notice.body, url).encode())


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(host) and port != 0 and url.isprintable() and " " not in url


def notice_body(notice_id: UUID, digest: layout.Digest, folder: str) -> str:
    body = {"format": 1, "id": notice_id, "created_at": datetime.now(UTC)}
    body |= digest.model_dump(include={"since", "cost", "uncertain_cost", "saving"})
    body |= {
        "text": _shortened(_calling_nobody(layout.text(digest, folder)), LONGEST_TEXT),
        "digest": layout.rows(digest, folder),
    }
    return json.dumps(body, default=lambda value: value.isoformat() if isinstance(value, date) else str(value))


def _for_receiver(body: str, url: str) -> str:
    """Known by the path, which a proxy keeps. Discord shows only `content`; Google Chat refuses all but `text`."""
    path, fields = urlsplit(url).path, json.loads(body)
    if _DISCORD.fullmatch(path):
        return json.dumps(fields | {"content": _shortened(fields["text"], LONGEST_FOR_DISCORD)})
    return json.dumps({"text": fields["text"]}) if _GOOGLE_CHAT.fullmatch(path) else body


def _calling_nobody(text: str) -> str:
    """Words from a page must not call a whole channel or disguise a link, so a zero-width space breaks those marks."""
    return _CALLS_PEOPLE.sub("\\g<0>\u200b", text)


def _shortened(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    more = "\n\n… `nightdesk digest` has the rest."
    return text[: longest - len(more)].rpartition("\n\n")[0] + more
