"""The settings of a Jupyter server with Kiln, for one user and for a workshop's seat alike."""

import logging
from typing import Any

from kiln_files import FilesHandler
from kiln_ports import ReservedPorts


def configure(c: Any) -> None:
    c.ServerApp.port_retries = 0
    c.ServerApp.answer_yes = True
    c.ServerApp.log_level = c.LabApp.log_level = "WARN"
    c.ContentsManager.files_handler_class = FilesHandler
    c.ServerApp.extra_services = ["kiln_panel"]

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
