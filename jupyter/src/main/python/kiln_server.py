"""The settings of a Jupyter server with Kiln, for one user and for a workshop's seat alike."""

import logging
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

import kiln_documents
from kiln_files import FilesHandler
from kiln_ports import ReservedPorts


def configure(c: Any, status_service: str) -> None:
    c.ServerApp.port_retries = 0
    c.ServerApp.answer_yes = True
    c.ServerApp.log_level = c.LabApp.log_level = "WARN"
    c.ContentsManager.files_handler_class = FilesHandler
    c.ServerApp.extra_services = ["kiln_panel", status_service]
    c.ServerApp.tornado_settings = {"page_config_data": {"kilnStatus": "true"}}
    kiln_documents.configure(c, Path(jupyter_runtime_dir()))

    # Tornado objects to Jupyter's ping timeout, which must exceed the interval or sockets drop at each ping.
    logging.getLogger("tornado.general").addFilter(lambda record: "websocket_ping_timeout" not in record.getMessage())

    # The kernel limits its own output. Jupyter's limits would drop the end of it.
    c.ZMQChannelsWebsocketConnection.limit_rate = False

    ReservedPorts.instance()
    c.MultiKernelManager.default_kernel_name = "kiln"
    c.KernelSpecManager.allowed_kernelspecs = {"kiln"}
    c.KernelManager.transport_encryption = "required"

    # Each of these would contact a host that the user didn't ask for.
    c.LabApp.news_url = None
    c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    c.LabApp.extension_manager = "readonly"
