"""A seat's kernels: as many as its memory holds, and never ended without a word."""

import os
from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado import web
from traitlets import Dict, Int

from kiln_progress import record


class FewKernels(AsyncMappingKernelManager):
    """Makes room for a next lesson by ending the kernel that has been idle longest, as culling soon would."""

    most = Int(config=True)
    lessons: Any = Dict()

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        lesson = os.path.basename(options.get("env", {}).get("JPY_SESSION_NAME", "a notebook"))
        kernels = {name: self.kernel_model(name) for name in self.list_kernel_ids()}  # type: ignore[no-untyped-call]
        if len(kernels) >= self.most:
            idle = [name for name, model in kernels.items() if model["execution_state"] != "busy"]
            if not idle:
                raise web.HTTPError(503, "This seat has no memory for another kernel. Shut down a running one first.")
            oldest = min(idle, key=lambda name: str(kernels[name]["last_activity"]))
            await self.shutdown_kernel(oldest)  # type: ignore[no-untyped-call]
            self.tell(oldest, f"to make room for {lesson}: this seat has memory for {self.most} at a time")
        started = await super().start_kernel(**options)
        self.lessons[started] = lesson
        return started

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        await super().cull_kernel_if_idle(kernel_id)  # type: ignore[no-untyped-call]
        if kernel_id not in self:
            self.tell(kernel_id, f"after {self.cull_idle_timeout / 60:g} idle minutes")

    def tell(self, kernel_id: str, why: str) -> None:
        ended = f"The kernel of {self.lessons.pop(kernel_id, 'a notebook')} was ended {why}."
        record(os.environ["KILN_PROGRESS"], notice=f"{ended} Your text is kept. Run its cells again to go on.")
