"""A seat's progress file: a line of JSON for each event, which the board reads too."""

import contextlib
import json
import time
from typing import Any


def record(file: str, **event: object) -> None:
    with open(file, "a") as progress:
        print(json.dumps({"time": int(time.time() * 1000), **event}), file=progress)


class Progress:
    """What a participant is shown of it."""

    def __init__(self, file: str) -> None:
        self.file, self.length = file, 0
        self.shown: dict[str, Any] = {"name": "", "help": False, "notices": []}

    def read(self) -> dict[str, Any]:
        with open(self.file, "rb") as progress:
            progress.seek(self.length)
            for line in (line for line in progress if line.endswith(b"\n")):
                self.length += len(line)
                with contextlib.suppress(ValueError, TypeError):
                    event = json.loads(line)
                    self.shown |= {key: event[key] for key in ("name", "help") if key in event}
                    if "notice" in event:
                        self.shown["notices"] = [*self.shown["notices"][-9:], event]
        return self.shown
