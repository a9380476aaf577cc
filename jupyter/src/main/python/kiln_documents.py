"""Has the server hold each document, with jupyter-collaboration, and closes that library's ways to lose work."""

import asyncio
import atexit
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server_ydoc import handlers
from jupyter_server_ydoc.app import YDocExtension
from jupyter_server_ydoc.rooms import DocumentRoom

SAVE_SECONDS = 0.5


class PromptRoom(DocumentRoom):  # type: ignore[misc]
    """Saves soon after a first change. The library waits for a pause, which a cell that prints never makes."""

    is_waiting = False
    as_opened = None

    async def initialize(self) -> None:
        was_ready = self.ready
        await super().initialize()
        if not was_ready:
            self.as_opened = self._document.source

    async def _on_outofband_change(self) -> None:
        await super()._on_outofband_change()
        self.as_opened = self._document.source

    async def _maybe_save_document(self, earlier: object, save_now: bool = False) -> None:
        if not save_now:
            if self.is_waiting:
                return
            self.is_waiting = True
            await asyncio.sleep(SAVE_SECONDS)
            self.is_waiting = False
            # Reading a file leaves it as it is.
            if self.as_opened is not None and self.as_opened == self._document.source:
                async with self._update_lock:
                    self._document.dirty = False
                return
        self.as_opened = None
        await super()._maybe_save_document(None, save_now=True)


async def save_and_stop(extension: Any, stop: Any = YDocExtension.stop_extension) -> None:
    for room in list(extension.ywebsocket_server.rooms.values()):
        if isinstance(room, PromptRoom) and room.is_waiting:
            await room._maybe_save_document(None, save_now=True)
    await stop(extension)


def keep_line_ends(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """The library reads CRLF as LF, and would write it so."""
    file = Path(contents_manager.root_dir, path)
    if model.get("format") == "text" and "\r" not in model["content"] and file.is_file():
        old = file.read_bytes()
        if old.count(b"\r\n") == old.count(b"\n") > 0:
            model["content"] = model["content"].replace("\n", "\r\n")


def configure(c: Any, parent: Path) -> None:
    handlers.DocumentRoom = PromptRoom
    YDocExtension.stop_extension = save_and_stop
    # The library lets a page of any origin in, and a browser sends its cookies from every port of a host.
    handlers.YDocWebSocketHandler.check_origin = JupyterHandler.check_origin
    c.ContentsManager.pre_save_hook = keep_line_ends
    warnings.filterwarnings("ignore", "Overriding existing pre_save_hook")
    c.FileIdExtension.log_level = c.YDocExtension.log_level = "WARN"

    # The history of edits serves only the tabs of this run, and would otherwise lie among the notebooks.
    parent.mkdir(parents=True, exist_ok=True)
    folder = tempfile.mkdtemp(prefix="documents-", dir=parent)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    c.SQLiteYStore.db_path = f"{folder}/edits.db"
    c.BaseFileIdManager.db_path = ":memory:"
