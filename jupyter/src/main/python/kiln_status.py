"""Tells an open tab which run of the server it speaks to, and its notices. A service of Jupyter's."""

import time
import uuid
from collections import deque
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import web

RUN = uuid.uuid4().hex
NOTICES: deque[dict[str, Any]] = deque(maxlen=10)


def tell(notice: str) -> None:
    NOTICES.append({"time": int(time.time() * 1000), "notice": notice})


class StatusHandler(APIHandler):
    def status(self) -> dict[str, Any]:
        return {"run": RUN, "notices": list(NOTICES)}

    @web.authenticated
    def get(self) -> None:
        self.finish(self.status())


default_handlers = [(r"/api/kiln/status", StatusHandler)]
