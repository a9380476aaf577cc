"""Keeps one kernel started ahead, so that a restart or a next notebook needn't wait for Spark."""

import asyncio
import atexit
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.launcher import launch_kernel
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from kiln_launch import KILN

NOTEBOOK = "JPY_SESSION_NAME"

# A new standby takes both cores of a small machine, which the kernel just started needs first.
PAUSE_SECONDS = 8


def circumstances(folder: str, env: dict[str, str]) -> object:
    """All that a kernel takes in as it starts. A standby serves only if none of it has changed."""
    home = Path(env["KILN_HOME"])
    files = [*home.glob("conf/**/*"), *home.glob("jars/*"), *home.glob("secrets/mounts.json")]
    files += KILN.parent.parent.glob("jars/dev.kiln.*")
    versions = {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.exists()}
    return os.path.realpath(folder), os.stat(folder).st_ino, without_notebook(env), versions


def without_notebook(env: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name != NOTEBOOK}


class Standby:
    """The waiting kernel ends when its stdin closes, and so with this server."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.made_for: object = None
        self.planned: asyncio.TimerHandle | None = None

    def start(self, folder: str, env: dict[str, str]) -> None:
        if os.path.isdir(folder):
            self.made_for = circumstances(folder, env)
            command = [str(KILN), "kernel", "--standby"]
            self.process = launch_kernel(command, stdin=subprocess.PIPE, cwd=folder, env=without_notebook(env))

    def take(self, connection_file: str, folder: str, env: dict[str, str]) -> subprocess.Popen[bytes] | None:
        """Makes the standby the kernel of a connection file, if it fits, and plans the next one."""
        process, self.process = self.process, None
        if self.planned:
            self.planned.cancel()
        self.planned = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self.start, folder, env)
        if not (process and process.stdin):
            return None
        with process.stdin as call:
            if process.poll() is None and self.made_for == circumstances(folder, env):
                call.write(json.dumps({"connection": connection_file, "notebook": env.get(NOTEBOOK)}).encode())
                return process
        return None

    def stop(self) -> None:
        """One that is still starting hasn't looked at its stdin yet, and would go on writing in the home."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGTERM)
            self.process.wait()


STANDBY = Standby()
atexit.register(STANDBY.stop)


class StandbyProvisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
        process = STANDBY.take(cmd[-1], str(options.get("cwd") or os.getcwd()), dict(options["env"]))
        if process is None:
            return await super().launch_kernel(cmd, **options)
        self.process = process
        self.pid = self.pgid = process.pid
        return self.connection_info
