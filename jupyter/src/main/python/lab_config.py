"""JupyterLab's settings under `kiln lab`."""

import os
import sys
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

import kiln_launch
import kiln_server
import kiln_standby

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821
launch = kiln_launch.settings()

kiln_server.configure(c, "kiln_status")
c.ServerApp.ip = launch["host"]
c.ServerApp.port = launch["port"]
c.ServerApp.open_browser = c.LabApp.open_browser = launch["browser"]
c.ServerApp.allow_root = True
c.IdentityProvider.token = launch["token"]

if launch["standby"]:
    c.KernelProvisionerFactory.default_provisioner_name = "kiln-standby"
    kiln_standby.STANDBY.start(os.getcwd(), dict(os.environ))
