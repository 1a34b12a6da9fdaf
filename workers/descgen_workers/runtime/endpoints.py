"""`/healthz`, `/readyz` and `/metrics`."""

import json
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from descgen.errors import InputError
from descgen_workers.service import Service


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any, **__: Any) -> None:
        """Probes would fill the log."""


@contextmanager
def serving(service: Service, port: int) -> Iterator[int]:
    """Yields the port, which the system picks if `port` is 0."""
    metrics = make_wsgi_app(service.metrics.registry)
    probes = {"/healthz": service.health.stuck, "/readyz": service.health.problems}
    host = service.settings.http_host

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/metrics":
            page: Iterable[bytes] = metrics(environ, start_response)
            return page
        probe = probes.get(environ["PATH_INFO"])
        problems = probe() if probe else {"path": "try /healthz, /readyz or /metrics"}
        status = "404 Not Found" if not probe else "503 Service Unavailable" if problems else "200 OK"
        start_response(status, [("Content-Type", "application/json")])
        return [json.dumps({"ok": not problems, "problems": problems}).encode()]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = make_server(host, port, app, Server, _QuietHandler)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another --port"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, name="endpoints", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
