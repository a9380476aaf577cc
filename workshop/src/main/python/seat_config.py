"""A workshop seat's Jupyter server. This runs as the seat's user, and so may touch the seat's files."""

import json
import os
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado import web

import kiln_server
from kiln_handouts import hand_out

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


class FewKernels(AsyncMappingKernelManager):
    """Makes room for a next lesson by ending the kernel that has been idle longest, as culling soon would."""

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        kernels = {name: self.kernel_model(name) for name in self.list_kernel_ids()}  # type: ignore[no-untyped-call]
        if len(kernels) >= seat["kernels"]:
            idle = [name for name, model in kernels.items() if model["execution_state"] != "busy"]
            if not idle:
                raise web.HTTPError(503, "This seat has no memory for another kernel. Shut down a running one first.")
            await self.shutdown_kernel(min(idle, key=lambda name: str(kernels[name]["last_activity"])))  # type: ignore[no-untyped-call]
        return await super().start_kernel(**options)


hand_out(Path(seat["handouts"]), notebooks, Path.home() / ".handed-out.json")
size_spark()

kiln_server.configure(c)
c.ServerApp.kernel_manager_class = FewKernels
c.ServerApp.root_dir = str(notebooks)
# Saves every few seconds, so that collecting or stopping a class misses no work.
c.LabApp.app_settings_dir = str(Path(__file__).with_name("seat-settings"))
c.MappingKernelManager.cull_idle_timeout = seat["idleSeconds"]
c.MappingKernelManager.cull_interval = max(1, seat["idleSeconds"] // 10)
c.MappingKernelManager.cull_connected = True
