"""Keeps a shared document and its file in step. jupyter-collaboration's own way can lose either side's work."""

import asyncio
import contextlib
import time
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server_ydoc.rooms import DocumentRoom

from kiln_status import tell

SAVE_SECONDS = 0.5


def new_copy_mark() -> str:
    return f" (recovered {time.strftime('%H%M%S')})"


class SavingRoom(DocumentRoom):  # type: ignore[misc]
    """Looks at both twice a second. The library waits for a pause, which a cell that prints never makes."""

    heeds_autosave_setting = True
    is_changed = False
    last_told = ""

    async def initialize(self) -> None:
        if not self.ready:
            self.stamp = self.stamp_of_file()
            await super().initialize()
            self.saved, self.turn = self._document.source, asyncio.Lock()
            self.copy_mark = new_copy_mark()
            self.watcher = asyncio.create_task(self.watch())

    async def stop(self) -> None:
        if hasattr(self, "watcher"):
            self.watcher.cancel()
        await super().stop()

    def _on_document_change(self, target: str, event: Any) -> None:
        self.is_changed |= not self._update_lock.locked()

    async def _on_outofband_change(self) -> None:
        """The library would drop what is unsaved, and misses a file that is replaced by an older one."""

    def _save_to_disc(self) -> "asyncio.Task[None]":
        return asyncio.create_task(self.reconcile(may_save=True))

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(SAVE_SECONDS)
            wishes = [state.get("autosave", True) for state in self.awareness.states.values() if state]
            # It has told the user, and is tried again.
            with contextlib.suppress(Exception):
                await asyncio.shield(self.reconcile(any(wishes) or not wishes or not self.heeds_autosave_setting))

    async def reconcile(self, may_save: bool) -> None:
        async with self.turn:
            path = self._file.path
            try:
                is_readable = self.stamp_of_file() in (self.stamp, None) or await self.take_from_file()
                if may_save and self.is_changed:
                    await self.save(path if is_readable else self.copy_of(path))
            except Exception as failure:
                self.tell_once(
                    f"{path} can't be saved, so keep its tab open. {getattr(failure, 'log_message', failure)}"
                )
                raise

    async def take_from_file(self) -> bool:
        """Returns whether it could be read, which one with git's marks of a conflict can't."""
        stamp, path = self.stamp_of_file(), self._file.path
        kept = f"What you typed is kept as {self.copy_of(path)}."
        try:
            theirs = (await self._file.load_content(self._file_format, self._file_type))["content"]
        except Exception:
            if self.is_changed:
                self.tell_once(f"Another program has changed {path}, and it can't be read now. {kept}")
            return False
        mine, earlier = self._document.source, self.saved
        async with self._update_lock:
            self._document.source = theirs
            self._document.dirty = False
        self.stamp, self.saved, self.is_changed = stamp, self._document.source, False
        if mine not in (earlier, self.saved):
            await self.write(self.copy_of(path), mine)
            tell(f"Another program has changed {path}. {kept}")
            self.copy_mark = new_copy_mark()
        return True

    async def save(self, path: str) -> None:
        content, self.is_changed = self._document.source, False
        digest = self._document.hash
        # Reading a file leaves it as it is.
        if content != self.saved:
            try:
                digest = await self.write(path, content)
            except Exception:
                self.is_changed = True
                raise
            if path == self._file.path:
                self.stamp, self.saved, self.last_told = self.stamp_of_file(), content, ""
        async with self._update_lock:
            self._document.dirty = self.is_changed
            self._document.hash = digest or ""

    async def write(self, path: str, content: Any) -> str:
        files = self._file._contents_manager
        kind = "notebook" if self._file_type == "notebook" else "file"
        await ensure_async(files.save({"format": self._file_format, "type": kind, "content": content}, path))
        return str((await ensure_async(files.get(path, content=False, require_hash=True)))["hash"])

    def stamp_of_file(self) -> tuple[int, int, int] | None:
        with contextlib.suppress(FileNotFoundError):
            found = Path(self._file._contents_manager.root_dir, self._file.path).stat()
            return found.st_mtime_ns, found.st_size, found.st_ino
        return None

    def copy_of(self, path: str) -> str:
        return str(Path(path).with_stem(Path(path).stem + self.copy_mark))

    def tell_once(self, notice: str) -> None:
        if notice != self.last_told:
            self.last_told = notice
            tell(notice)
