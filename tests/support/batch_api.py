"""OpenAI's Batch API on a test's web server. A `Chat` answers its lines, and it keeps the bill."""

import json
import random
import threading
import time
from dataclasses import dataclass, field
from email import message_from_bytes

from tests.support.chat import PATH, failure
from tests.support.web import Reply, Request

FINAL = ("completed", "failed", "expired", "cancelled")


@dataclass
class Batch:
    id: str
    input_file_id: str
    lines: list
    status: str = "validating"
    fields: dict = field(default_factory=dict)

    def shown(self):
        files = {"input_file_id": self.input_file_id, "output_file_id": None, "error_file_id": None}
        return {"id": self.id, "status": self.status, "created_at": int(time.time()), **files, **self.fields}


class BatchApi:
    """`on_poll(batch)` decides what becomes of an open batch; by default it is carried out.

    `on_create(create)` and `on_cancel(batch)` may be replaced too. `billed` holds the request of each paid line.
    """

    def __init__(self, chat):
        self.chat, self.web = chat, chat.web
        self.files, self.batches, self.billed = {}, [], []
        self.on_poll, self.on_create = self.finish, lambda create: create()
        self.on_cancel = lambda batch: self.finish(batch, "cancelled", lines=0)
        self._lock, self._count = threading.RLock(), 0
        self.web.routes |= {"/v1/files": self._upload, "/v1/batches": self._batches}

    def hold(self):
        self.on_poll = lambda batch: None

    def finish(self, batch, status="completed", lines=None):
        """Carry out the first `lines`, and deliver them in another order."""
        done, failed = [], []
        for number, line in enumerate(batch.lines):
            result = {"custom_id": line["custom_id"], "response": None, "error": {"code": f"batch_{status}"}}
            if lines is None or number < lines:
                request = Request("POST", PATH, {}, {}, json.dumps(line["body"]).encode())
                reply = self.chat.answer(request)
                result |= {"response": {"status_code": reply.status, "body": reply.body}, "error": None}
                self.billed += [request] * (reply.status == 200)
            (done if result["response"] and result["response"]["status_code"] == 200 else failed).append(result)
        random.Random(len(done)).shuffle(done)
        for name, results in (("output_file_id", done), ("error_file_id", failed)):
            if results:
                batch.fields[name] = self._store("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in results))
        batch.status = status

    def fail(self, batch, code):
        batch.status, batch.fields["errors"] = "failed", {"data": [{"code": code, "message": "No."}]}

    def _store(self, text):
        with self._lock:
            self._count += 1
            file_id = f"file-{self._count}"
        self.files[file_id] = text
        self.web.routes[f"/v1/files/{file_id}"] = lambda _: Reply({"deleted": bool(self.files.pop(file_id, None))})
        self.web.routes[f"/v1/files/{file_id}/content"] = lambda _: (
            Reply(self.files[file_id]) if file_id in self.files else failure(404)
        )
        return file_id

    def _upload(self, request):
        form = message_from_bytes(f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode() + request.body)
        parts = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if parts["purpose"] != b"batch":
            return failure(400, "Wrong purpose")
        return Reply({"id": self._store(parts["file"].decode()), "object": "file"})

    def _batches(self, request):
        if request.method == "POST":
            return self.on_create(lambda: self._create(request.json))
        listed = [batch.shown() for batch in reversed(self.batches)]
        start = next((n + 1 for n, batch in enumerate(listed) if batch["id"] == request.query.get("after")), 0)
        return Reply({"object": "list", "data": listed[start : start + 2], "has_more": start + 2 < len(listed)})

    def _create(self, body):
        lines = [json.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
        sound = len({line["custom_id"] for line in lines}) == len(lines) > 0
        sound &= len({(line["method"], line["url"], line["body"]["model"]) for line in lines}) == 1
        if not (sound and body["endpoint"] == lines[0]["url"] == PATH and body["completion_window"] == "24h"):
            return failure(400, "Invalid batch")
        with self._lock:
            batch = Batch(f"batch_{len(self.batches) + 1}", body["input_file_id"], lines)
            self.web.routes[f"/v1/batches/{batch.id}"] = lambda _: self._act(batch, self.on_poll)
            self.web.routes[f"/v1/batches/{batch.id}/cancel"] = lambda _: self._act(batch, self.on_cancel)
            self.batches.append(batch)
        return Reply(batch.shown())

    def _act(self, batch, action):
        with self._lock:
            if batch.status not in FINAL:
                batch.status = "in_progress" if batch.status == "validating" else batch.status
                action(batch)
            return Reply(batch.shown())
