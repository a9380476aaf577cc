"""Has the server hold each document, with jupyter-collaboration."""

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

from kiln_rooms import SavingRoom


async def save_and_stop(extension: Any, stop: Any = YDocExtension.stop_extension) -> None:
    rooms = [room for room in extension.ywebsocket_server.rooms.values() if isinstance(room, SavingRoom) and room.ready]
    await asyncio.gather(*[room.reconcile(may_save=True) for room in rooms], return_exceptions=True)
    await stop(extension)


def keep_line_ends(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """The library reads CRLF as LF, and would write it so."""
    file = Path(contents_manager.root_dir, path)
    if model.get("format") == "text" and "\r" not in model["content"] and file.is_file():
        old = file.read_bytes()
        if old.count(b"\r\n") == old.count(b"\n") > 0:
            model["content"] = model["content"].replace("\n", "\r\n")


def configure(c: Any, parent: Path) -> None:
    handlers.DocumentRoom = SavingRoom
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
