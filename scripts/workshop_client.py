"""Starts a workshop and joins it as a browser would, for the tests and the class rehearsal."""

import contextlib
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jupyter_web import WebSession
from kiln_client import KILN


@dataclass
class Workshop:
    process: subprocess.Popen[str]
    address: str
    codes: dict[str, str]
    printed: str


@contextlib.contextmanager
def workshop(course: Path, home: Path, *options: object) -> Iterator[Workshop]:
    command = [str(word) for word in (KILN, "workshop", "start", course, *options)]
    env = {**os.environ, "KILN_HOME": str(home)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            printed = ""
            while "Press Ctrl-C" not in printed:
                printed += (line := process.stdout.readline())
                assert line, f"The workshop ended: {printed}"
            slips = re.findall(r"(\S+)/hub/login\?username=(\w+) +(\S+)", printed)
            yield Workshop(process, slips[0][0], {name: code for _, name, code in slips}, printed)
        finally:
            process.terminate()


def make_certificate(folder: Path) -> tuple[Path, Path]:
    """A certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    make = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=kiln",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key


class Participant(WebSession):
    """Someone who has logged in, and whose server is running."""

    def __init__(self, running: Workshop, name: str, certificate: Path | None = None) -> None:
        super().__init__(f"{running.address}/user/{name}", certificate)
        self.http.get(f"{running.address}/hub/login")
        form = {"username": name, "password": running.codes[name], "_xsrf": self.http.cookies["_xsrf"]}
        self.http.post(f"{running.address}/hub/login", data=form)
        deadline = time.monotonic() + 300
        while not self.http.get(f"{running.address}/hub/spawn").url.startswith(f"{self.base}/lab"):
            assert time.monotonic() < deadline, f"{name} got no server"
            time.sleep(1)
        self.http.headers["X-XSRFToken"] = str(self.http.cookies.get("_xsrf", path=f"/user/{name}/"))
