"""The link from a Python server to the kiln command that started it."""

import json
import os
import signal
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

KILN = Path(__file__).resolve().parents[2] / "bin/kiln"


@cache
def settings() -> dict[str, Any]:
    """What the command passed. It leaves the environment, so that no kernel or terminal inherits a secret."""
    threading.Thread(target=stop_with_kiln, daemon=True).start()
    return dict(json.loads(os.environ.pop("KILN_LAUNCH")))


def stop_with_kiln() -> None:
    """The command holds the other end of stdin, so it closes however that process ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
