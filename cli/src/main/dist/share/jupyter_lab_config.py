"""JupyterLab's settings under `kiln lab`."""

import json
import logging
import os
import signal
import sys
import threading
from typing import Any

import zmq

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821


def stop_with_kiln() -> None:
    """`kiln lab` holds the other end of stdin, so it closes however that process ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


# Taken out of the environment, so that no kernel or terminal inherits the token.
if "KILN_LAB" in os.environ:
    launch = json.loads(os.environ.pop("KILN_LAB"))
    c.ServerApp.port = launch["port"]
    c.ServerApp.open_browser = c.LabApp.open_browser = launch["browser"]
    c.IdentityProvider.token = launch["token"]
    threading.Thread(target=stop_with_kiln, daemon=True).start()

c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port_retries = 0
c.ServerApp.allow_root = True
c.ServerApp.answer_yes = True
c.ServerApp.log_level = c.LabApp.log_level = "WARN"

# Tornado objects to Jupyter's ping timeout, which must exceed the interval or sockets drop at each ping.
logging.getLogger("tornado.general").addFilter(lambda record: "websocket_ping_timeout" not in record.getMessage())

# The kernel limits its own output. Jupyter's limits would drop the end of it.
c.ZMQChannelsWebsocketConnection.limit_rate = False

c.MultiKernelManager.default_kernel_name = "kiln"
c.KernelSpecManager.allowed_kernelspecs = {"kiln"}
if zmq.has("curve"):
    c.KernelManager.transport_encryption = "auto"

# Each of these would contact a host that the user didn't ask for.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
