"""JupyterHub's log-in and spawner for a workshop's seats."""

import asyncio
import contextlib
import hmac
import json
import os
import pwd
import re
import resource
import time
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from jupyterhub.auth import Authenticator
from jupyterhub.spawner import LocalProcessSpawner

import kiln_launch

MAX_THREADS = 2000
GUARDS: dict[str, asyncio.Task[None]] = {}


class CodeAuthenticator(Authenticator):  # type: ignore[misc]
    """Takes a code as people copy it from paper: in any case, with or without its hyphens."""

    async def authenticate(self, handler: Any, data: dict[str, str]) -> str | None:
        name = data.get("username", "").strip().lower()
        code = kiln_launch.settings()["codes"].get(name)
        return name if code and hmac.compare_digest(plain(code), plain(data.get("password", ""))) else None


def plain(code: str) -> bytes:
    return re.sub(r"[\s-]", "", code).lower().encode()


class SeatSpawner(LocalProcessSpawner):  # type: ignore[misc]
    """Runs a seat as its own system user, within its memory."""

    @property
    def seat(self) -> dict[str, Any]:
        return dict(kiln_launch.settings()["seats"][self.user.name])

    def user_env(self, env: dict[str, str]) -> dict[str, str]:
        account = pwd.getpwuid(self.seat["uid"])
        own = {"USER": account.pw_name, "HOME": account.pw_dir, "SHELL": "/bin/bash"}
        return env | own | {"KILN_HOME": f"{account.pw_dir}/.kiln", "KILN_PROGRESS": self.seat["progress"]}

    def make_preexec_fn(self, name: str) -> Callable[[], None]:
        become_user = super().make_preexec_fn(pwd.getpwuid(self.seat["uid"]).pw_name)

        def enter_seat() -> None:
            resource.setrlimit(resource.RLIMIT_NPROC, (MAX_THREADS, MAX_THREADS))
            os.umask(0o077)
            # The hub's own stdin tells it when to stop.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            become_user()

        return enter_seat

    async def start(self) -> Any:
        # The guard outlasts the server, since what a cell left running in the background does too.
        if self.user.name not in GUARDS:
            GUARDS[self.user.name] = asyncio.create_task(keep_within(self.seat, self.mem_limit))
        return await super().start()


async def keep_within(seat: dict[str, Any], limit: int) -> None:
    """Ends a seat's largest process when all of them hold too much. Containers seldom may make a cgroup."""
    while True:
        sizes = dict(await asyncio.to_thread(list, own_memory(seat["uid"])))
        if sum(sizes.values()) > limit:
            with contextlib.suppress(psutil.NoSuchProcess):
                max(sizes, key=lambda process: sizes[process]).kill()
            error = f"OutOfMemory: the seat passed its {limit >> 20} MB, and its largest process was ended."
            with open(seat["progress"], "a") as progress:
                print(json.dumps({"time": int(time.time() * 1000), "error": error}), file=progress)
        await asyncio.sleep(0.5)


def own_memory(uid: int) -> Iterator[tuple[psutil.Process, int]]:
    """Mapped files, such as the class archive, are shared by all seats and count for none."""
    for pid in psutil.pids():
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError):
            process = psutil.Process(pid)
            if process.uids().real == uid:
                memory = process.memory_info()
                yield process, memory.rss - memory.shared
