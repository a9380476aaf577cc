"""Lets /files/x in JupyterLab be dbfs:/FileStore/x."""

import os
from typing import Any
from urllib.parse import quote

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import AuthenticatedFileHandler
from tornado import web

from kiln_service import relay


class FilesHandler(AuthenticatedFileHandler):
    """Jupyter's own downloads use this address too, so a file in its folder comes first."""

    @web.authenticated
    def head(self, path: str) -> Any:  # type: ignore[override]
        return super().head(path) if self.is_in_folder(path) else self.from_file_store(path)

    @web.authenticated
    def get(self, path: str, **options: Any) -> Any:  # type: ignore[override]
        return super().get(path, **options) if self.is_in_folder(path) else self.from_file_store(path)

    def is_in_folder(self, path: str) -> bool:
        return os.path.isfile(self.get_absolute_path(self.root, path))

    def check_xsrf_cookie(self) -> None:
        """Following a link to a file changes nothing, and shows the linking page nothing."""
        if self.request.headers.get("Sec-Fetch-Dest") != "document":
            super().check_xsrf_cookie()

    @authorized
    async def from_file_store(self, path: str) -> None:
        self.check_xsrf_cookie()
        await relay(self, f"/files/{quote(path)}")
