"""Lets /files/x in JupyterLab be dbfs:/FileStore/x, through a `kiln serve` that starts on demand."""

import asyncio
import os
import secrets
import subprocess
import threading
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import quote, urlsplit

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import AuthenticatedFileHandler
from tornado import web

from kiln_launch import KILN

ASKED = ("Range", "If-Range")
ANSWERED = ("Content-Type", "Content-Length", "Content-Range", "Content-Security-Policy", "Accept-Ranges", "ETag")
CHUNK_BYTES = 1 << 18


class Service:
    """A `kiln serve` that ends with this process."""

    def __init__(self) -> None:
        self.token = secrets.token_hex()
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        self.address = ""

    def fetch(self, method: str, path: str, headers: dict[str, str]) -> HTTPResponse:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.start()
        connection = HTTPConnection(self.address)
        own = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        connection.request(method, f"/files/{quote(path)}", headers=headers | own)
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


class FilesHandler(AuthenticatedFileHandler):
    """Jupyter's own downloads use this address too, so a file in its folder comes first."""

    @web.authenticated
    def head(self, path: str) -> Any:  # type: ignore[override]
        return super().head(path) if self.is_in_folder(path) else self.from_file_store(path)

    @web.authenticated
    def get(self, path: str, **options: Any) -> Any:  # type: ignore[override]
        return super().get(path, **options) if self.is_in_folder(path) else self.from_file_store(path)

    def is_in_folder(self, path: str) -> bool:
        return os.path.isfile(self.get_absolute_path(self.root, path))

    def check_xsrf_cookie(self) -> None:
        """Following a link to a file changes nothing, and shows the linking page nothing."""
        if self.request.headers.get("Sec-Fetch-Dest") != "document":
            super().check_xsrf_cookie()

    @authorized
    async def from_file_store(self, path: str) -> None:
        self.check_xsrf_cookie()
        asked = {name: self.request.headers[name] for name in ASKED if name in self.request.headers}
        with await asyncio.to_thread(SERVICE.fetch, str(self.request.method), path, asked) as answer:
            self.set_status(answer.status)
            for name in filter(answer.headers.get, ANSWERED):
                self.set_header(name, answer.headers[name])
            await self.flush()
            while chunk := await asyncio.to_thread(answer.read, CHUNK_BYTES):
                self.write(chunk)
                await self.flush()
