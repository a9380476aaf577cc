"""JupyterHub's settings under `kiln workshop start`."""

import json
import logging
import os
import sys
import warnings
from pathlib import Path
from typing import Any

HERE = os.path.dirname(__file__)
sys.path.insert(0, HERE)

import kiln_launch  # noqa: E402
from kiln_login import CodeAuthenticator  # noqa: E402
from kiln_seats import SeatSpawner  # noqa: E402

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821
launch = kiln_launch.settings()
board = launch["board"]

# About JupyterHub's own files, and nothing that a teacher can mend.
warnings.filterwarnings("ignore", module="jupyter_events")
# As it stops, the hub goes on asking the proxy that it has just ended.
logging.getLogger("tornado.application").addFilter(lambda record: "update_last_activity" not in record.getMessage())

c.JupyterHub.ip = launch["host"]
c.JupyterHub.port = launch["port"]
c.JupyterHub.ssl_cert = launch["certificate"]
c.JupyterHub.ssl_key = launch["key"]
c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{launch['hubPort']}"
c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{launch['proxyPort']}"
c.ConfigurableHTTPProxy.command = [
    "node",
    f"--import={Path(HERE, 'gate.mjs').as_uri()}",
    f"{sys.prefix}/bin/configurable-http-proxy",
]
c.ConfigurableHTTPProxy.log_level = "error"
c.JupyterHub.log_level = "ERROR"
c.JupyterHub.last_activity_interval = 5
c.JupyterHub.concurrent_spawn_limit = 0
c.JupyterHub.implicit_spawn_seconds = 1
c.JupyterHub.upgrade_db = True
c.JupyterHub.default_url = lambda handler: (
    "/services/board/" if handler.current_user and handler.current_user.name == "teacher" else "/hub/spawn"
)

c.JupyterHub.authenticator_class = CodeAuthenticator
c.JupyterHub.template_paths = [f"{HERE}/hub-templates"]
# Nothing less closes the sockets of the seat's other tabs.
c.JupyterHub.shutdown_on_logout = True
c.Authenticator.allowed_users = set(launch["codes"])

c.JupyterHub.spawner_class = SeatSpawner
c.Spawner.cmd = [sys.executable, "-I", "-B", "-m", "jupyterhub.singleuser", f"--config={HERE}/seat_config.py"]
c.Spawner.env_keep = []
c.Spawner.environment = launch["environment"] | {"KILN_SEAT": json.dumps(launch["seat"])}
c.Spawner.mem_limit = launch["memory"]
c.Spawner.poll_interval = 2
# A whole class starts within the same minute.
c.Spawner.start_timeout = c.Spawner.http_timeout = 300

c.JupyterHub.services = [
    {"name": "board", "url": board["url"], "api_token": board["token"], "oauth_no_confirm": True},
]
c.JupyterHub.load_roles = [
    {"name": "teacher", "scopes": ["access:services!service=board"], "users": ["teacher"]},
    {"name": "board", "scopes": ["list:users", "read:users:activity", "read:servers", "proxy"], "services": ["board"]},
]
