"""A `kiln serve` that starts on demand, and the passing of its answers on to the browser."""

import asyncio
import os
import secrets
import subprocess
import threading
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlsplit

from tornado import web

from kiln_launch import KILN

ASKED = ("Range", "If-Range")
ANSWERED = (
    "Content-Type",
    "Content-Length",
    "Content-Range",
    "Content-Disposition",
    "Content-Security-Policy",
    "Accept-Ranges",
    "ETag",
)
CHUNK_BYTES = 1 << 20


class Service:
    """A `kiln serve` that ends with this process."""

    def __init__(self) -> None:
        self.token = secrets.token_hex()
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        self.address = ""

    def fetch(self, method: str, target: str, headers: dict[str, str], body: bytes | None = None) -> HTTPResponse:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.start()
        connection = HTTPConnection(self.address)
        own = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        connection.request(method, target, body, headers | own)
        return connection.getresponse()

    def start(self) -> None:
        command = [str(KILN), "serve", "--port", "0", "--until-stdin-closes"]
        env = {**os.environ, "KILN_TOKEN": self.token}
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        announcement = self.process.stdout.readline()
        if not announcement:
            raise web.HTTPError(503, "The home's service could not start. The reason is in Jupyter's log.")
        self.address = urlsplit(announcement.split()[-1]).netloc


SERVICE = Service()


async def relay(handler: web.RequestHandler, target: str) -> None:
    """Answers a request with the service's file, a chunk at a time."""
    asked = {name: handler.request.headers[name] for name in ASKED if name in handler.request.headers}
    with await asyncio.to_thread(SERVICE.fetch, str(handler.request.method), target, asked) as answer:
        handler.set_status(answer.status)
        for name in filter(answer.headers.get, ANSWERED):
            handler.set_header(name, answer.headers[name])
        await handler.flush()
        while chunk := await asyncio.to_thread(answer.read, CHUNK_BYTES):
            handler.write(chunk)
            await handler.flush()
