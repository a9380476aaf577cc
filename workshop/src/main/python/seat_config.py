"""A workshop seat's Jupyter server. This runs as the seat's user, and so may touch the seat's files."""

import json
import os
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

import kiln_server
from kiln_handouts import hand_out
from kiln_kernels import FewKernels
from kiln_progress import record
from kiln_rooms import SavingRoom

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821
seat = json.loads(os.environ["KILN_SEAT"])
notebooks = Path.home() / "notebooks"
spark_defaults = Path(os.environ["KILN_HOME"], "conf/spark-defaults.conf")


def size_spark() -> None:
    """Sets the workshop's settings, and keeps any others that the participant has added."""
    spark_defaults.parent.mkdir(parents=True, exist_ok=True)
    spark_defaults.touch()
    keys = tuple(line.split()[0].encode() for line in seat["spark"].splitlines())
    others = [line for line in spark_defaults.read_bytes().splitlines(keepends=True) if not line.startswith(keys)]
    spark_defaults.write_bytes(seat["spark"].encode() + b"".join(others))


for news in hand_out(Path(seat["handouts"]), notebooks, Path.home() / ".handed-out.json"):
    record(os.environ["KILN_PROGRESS"], notice=news)
size_spark()

kiln_server.configure(c, "kiln_seat_status")
c.ServerApp.kernel_manager_class = FewKernels
c.ServerApp.root_dir = str(notebooks)
# So that collecting misses no work.
SavingRoom.heeds_autosave_setting = False
c.FewKernels.most = seat["kernels"]
# A lesson that is only read needs none. Its first cell starts one.
c.LabApp.notebook_starts_kernel = False
c.LabApp.app_settings_dir = str(Path(__file__).with_name("seat-settings"))
c.MappingKernelManager.cull_idle_timeout = seat["idleSeconds"]
c.MappingKernelManager.cull_interval = max(1, seat["idleSeconds"] // 10)
c.MappingKernelManager.cull_connected = True
