"""Gives the side panel DBFS, behind Jupyter's log-in. Jupyter loads this as one of its services."""

import asyncio
from urllib.parse import quote

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from tornado import web

from kiln_service import SERVICE, relay


class DbfsHandler(APIHandler):
    auth_resource = "contents"

    @web.authenticated
    @authorized
    async def post(self, call: str) -> None:
        """A refusal is an answer too, with its error_code: the panel asks whether files exist."""
        method = "GET" if call in ("list", "get-status", "read") else "POST"

        def ask() -> bytes:
            with SERVICE.fetch(method, f"/api/2.0/dbfs/{call}", {}, self.request.body) as answer:
                return answer.read()

        await self.finish(await asyncio.to_thread(ask))


class DownloadHandler(JupyterHandler):
    auth_resource = "contents"

    @web.authenticated
    @authorized
    async def get(self, path: str) -> None:
        # Or a page on another port of this host could load a file as its script or image.
        self.check_xsrf_cookie()
        await relay(self, f"/api/2.0/fs/files/{quote(path)}")


default_handlers = [(r"/kiln/dbfs/([a-z-]+)", DbfsHandler), (r"/kiln/download/(.+)", DownloadHandler)]
