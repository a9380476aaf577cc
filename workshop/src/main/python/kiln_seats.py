"""JupyterHub's spawner for a workshop's seats."""

import asyncio
import contextlib
import logging
import os
import pwd
import resource
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from jupyterhub.spawner import LocalProcessSpawner
from tornado import web

import kiln_launch
from kiln_ports import reserve_port
from kiln_progress import record

MAX_THREADS = 2000
GUARDS: dict[str, asyncio.Task[None]] = {}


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
            # The hub's output has everyone's codes. Not blocking, in case the seat has put a pipe here.
            log = os.open(".jupyter.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK)
            os.dup2(log, 1)
            os.dup2(log, 2)

        return enter_seat

    def load_state(self, state: dict[str, Any]) -> None:
        """No seat outlives the hub, and after a crash its saved process id may be another's."""

    async def stop(self, now: bool = False) -> None:
        """With SIGTERM at once. On the usual SIGINT, the server would save nothing that is waiting."""
        await super().stop(now=True)

    async def start(self) -> Any:
        if self.user.name not in kiln_launch.settings()["seats"]:
            raise web.HTTPError(403, "The teacher has no seat. The board is at /services/board/.")
        # The guard outlasts the server, since what a cell left running in the background does too.
        if self.user.name not in GUARDS:
            GUARDS[self.user.name] = asyncio.create_task(keep_within(self.seat, self.mem_limit))
        self.port = reserve_port()
        return await super().start()


async def keep_within(seat: dict[str, Any], limit: int) -> None:
    while True:
        try:
            await asyncio.to_thread(end_largest_if_over, seat, limit)
        except (OSError, psutil.Error) as failure:
            logging.getLogger("JupyterHub").warning("While holding user %d to its memory: %s", seat["uid"], failure)
        await asyncio.sleep(0.5)


def end_largest_if_over(seat: dict[str, Any], limit: int) -> None:
    """In place of a cgroup, which containers may seldom make."""
    sizes = dict(own_memory(seat["uid"]))
    if sum(sizes.values()) > limit:
        max(sizes, key=lambda process: sizes[process]).kill()
        error = f"OutOfMemory: the seat passed its {limit >> 20} MB, and its largest process was ended."
        record(seat["progress"], error=error, notice=error)


def own_memory(uid: int) -> Iterator[tuple[psutil.Process, int]]:
    """Mapped files, such as the class archive, are shared by all seats and count for none."""
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, FileNotFoundError):
            process = psutil.Process(pid)
            if process.uids().real == uid:
                memory = process.memory_info()
                yield process, memory.rss - memory.shared
