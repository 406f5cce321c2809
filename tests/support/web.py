"""A web server on loopback that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, text, a JSON value, or an iterator of bytes that is streamed until the connection closes."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Tests kill clients in mid-request."""


class Web:
    """`routes` maps a path to a `Reply`, or to a function from `Request` to `Reply`. Other paths give 404."""

    def __init__(self, host="127.0.0.1"):
        self.routes, self.requests = {}, []
        self.closing = threading.Event()
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                web._answer(self)

            do_POST = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._server = _Server((host, 0), Handler)
        self.url = f"http://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def page(self, path, title, *paragraphs):
        """Serve an article, and return its URL."""
        body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        head, article = f"<title>{escape(title)}</title>", f"<article><h1>{escape(title)}</h1>{body}</article>"
        html = f"<html><head>{head}</head><body>{article}</body></html>"
        self.routes[path] = Reply(html, headers={"Content-Type": "text/html; charset=utf-8"})
        return self.url + path

    def searxng(self, urls):
        """Answer every search with these URLs, and return the settings that point Nightdesk here."""
        results = [{"url": url, "title": url.rpartition("/")[2], "content": ""} for url in urls]
        self.routes["/search"] = Reply({"results": results, "unresponsive_engines": []})
        return {
            "NIGHTDESK_PROVIDERS": "searxng",
            "NIGHTDESK_SEARXNG_URL": self.url,
            "NIGHTDESK_ALLOW_NETWORKS": "127.0.0.0/8",
            "NIGHTDESK_HOST_DELAY": "0",
        }

    def _answer(self, handler):
        address, headers = urlsplit(handler.path), {name.lower(): value for name, value in handler.headers.items()}
        body = handler.rfile.read(int(headers.get("content-length", 0)))
        request = Request(handler.command, address.path, dict(parse_qsl(address.query)), headers, body)
        self.requests.append(request)
        route = self.routes.get(address.path, Reply("Not found", 404))
        reply = route(request) if callable(route) else route
        content, sent = reply.body, dict(reply.headers)
        if isinstance(content, dict | list):
            content, sent = json.dumps(content), {"Content-Type": "application/json", **sent}
        content = content.encode() if isinstance(content, str) else content
        if isinstance(content, bytes):
            content, sent = [content], {"Content-Length": len(content), **sent}
        with suppress(ConnectionError):
            handler.send_response(reply.status)
            for name, value in sent.items():
                handler.send_header(name, str(value))
            handler.end_headers()
            for chunk in content:
                handler.wfile.write(chunk)
