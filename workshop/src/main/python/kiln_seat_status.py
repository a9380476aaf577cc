"""Tells a tab of its seat, and takes names and calls for help. A service of Jupyter's."""

import os
import uuid
from pathlib import Path
from typing import Any

from tornado import web

from kiln_progress import Progress, record
from kiln_status import StatusHandler

PROGRESS = Progress(os.environ["KILN_PROGRESS"])
# A reset takes this file away with all the others.
BIRTH = Path.home() / ".seat-id"
if not BIRTH.exists():
    BIRTH.write_text(uuid.uuid4().hex)
SEAT = {"seat": os.environ["JUPYTERHUB_USER"], "id": BIRTH.read_text()}


class SeatStatusHandler(StatusHandler):
    def status(self) -> dict[str, Any]:
        status, seat = super().status(), SEAT | PROGRESS.read()
        return status | {"notices": status["notices"] + seat.pop("notices"), "seat": seat}

    @web.authenticated
    def post(self) -> None:
        change = self.get_json_body() or {}
        record(PROGRESS.file, **{key: change[key] for key in ("name", "help") if key in change})
        self.finish(self.status())


default_handlers = [(r"/api/kiln/status", SeatStatusHandler)]
