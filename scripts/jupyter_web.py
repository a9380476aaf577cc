"""Talks to a Jupyter server as its web page does."""

import contextlib
import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import requests
import websocket

from kiln_client import KILN, Outcome


@contextlib.contextmanager
def kiln_lab(folder: Path, home: Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Yields the process and the address that it printed."""
    command = [str(word) for word in (KILN, "lab", folder, "--no-browser", "--port", 0)]
    env = {**os.environ, "KILN_HOME": str(home)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as lab:
        try:
            assert lab.stdout
            yield lab, next(line for line in lab.stdout if line.startswith("Kiln is running at ")).split()[-1]
        finally:
            lab.terminate()


class WebSession:
    def __init__(self, base: str, certificate: Path | None = None) -> None:
        self.base, self.certificate = base, certificate
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.verify = str(certificate) if certificate else True

    @classmethod
    def of_lab(cls, address: str) -> "WebSession":
        base, token = address.split("/lab?token=")
        session = WebSession(base)
        session.http.headers["Authorization"] = f"token {token}"
        return session

    def api(self, method: str, path: str, body: Any = None) -> Any:
        answer = self.http.request(method, f"{self.base}/api/{path}", json=body)
        answer.raise_for_status()
        return answer.json() if answer.content else None

    def open(self, notebook: str) -> None:
        """Connects to the notebook's kernel, starting one if it has none."""
        session = self.api("POST", "sessions", {"path": notebook, "name": Path(notebook).name, "type": "notebook"})
        self.kernel = f"kernels/{session['kernel']['id']}"
        address = f"{self.base}/api/{self.kernel}/channels"
        headers = self.http.prepare_request(requests.Request("GET", address)).headers
        self.socket = websocket.create_connection(
            address.replace("http", "ws", 1),
            header={name: headers[name] for name in ("Authorization", "Cookie", "X-XSRFToken") if name in headers},
            sslopt={"ca_certs": self.certificate},
            timeout=600,
        )

    def run(self, code: str) -> Outcome:
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "", "version": "5.3"}
        content = {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False}
        request = {"header": header, "parent_header": {}, "metadata": {}, "content": content, "channel": "shell"}
        self.socket.send(json.dumps(request))
        outcome, idle = Outcome(), False
        while not (idle and outcome.reply):
            message = json.loads(self.socket.recv())
            state = message["content"].get("execution_state")
            assert state not in ("restarting", "dead"), "The kernel died"
            if message["parent_header"].get("msg_id") == header["msg_id"]:
                outcome.messages.append(message)
                idle |= state == "idle"
                if message["channel"] == "shell":
                    outcome.reply = message["content"]
        return outcome
