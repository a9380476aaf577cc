"""A workshop seat's Jupyter server. This runs as the seat's user, and so may touch the seat's files."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

import kiln_server

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821
seat = json.loads(os.environ["KILN_SEAT"])
notebooks = Path.home() / "notebooks"
spark_defaults = Path(os.environ["KILN_HOME"], "conf/spark-defaults.conf")


def hand_out(originals: Path, copies: Path) -> None:
    """Adds what the seat lacks, and leaves its work alone."""
    copies.mkdir(exist_ok=True)
    for original in originals.iterdir():
        copy = copies / original.name
        if original.is_symlink() or original.is_file():
            if not os.path.lexists(copy):
                shutil.copyfile(original, copy, follow_symlinks=False)
        elif copy.is_dir() or not os.path.lexists(copy):
            hand_out(original, copy)


hand_out(Path(seat["handouts"]), notebooks)
spark_defaults.parent.mkdir(parents=True, exist_ok=True)
spark_defaults.write_text(seat["spark"])

kiln_server.configure(c)
c.ServerApp.root_dir = str(notebooks)
c.MappingKernelManager.cull_idle_timeout = seat["idleSeconds"]
c.MappingKernelManager.cull_interval = max(1, seat["idleSeconds"] // 10)
c.MappingKernelManager.cull_connected = True
