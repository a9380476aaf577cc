"""Tells an open tab which run of the server it speaks to. Jupyter loads this as one of its services."""

import uuid
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import web

RUN = uuid.uuid4().hex


class StatusHandler(APIHandler):
    def status(self) -> dict[str, Any]:
        return {"run": RUN}

    @web.authenticated
    def get(self) -> None:
        self.finish(self.status())


default_handlers = [(r"/api/kiln/status", StatusHandler)]
