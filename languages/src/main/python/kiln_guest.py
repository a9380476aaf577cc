"""A notebook's Python: it takes requests from the kernel over Py4J, and has IPython answer them."""

import json
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
from typing import Any

from pyspark.java_gateway import launch_gateway
from pyspark.logger import PySparkLogger

import kiln_names
from kiln_shell import Shell


def end_with_kernel() -> None:
    """The kernel holds the other end of stdin. A thread couldn't act while native code holds the lock."""
    subprocess.Popen(["sh", "-c", "trap '' INT TERM; read _; kill -KILL 0"], stdout=subprocess.DEVNULL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def connect() -> Any:
    port, secret = sys.stdin.readline().split()
    os.environ.update(PYSPARK_GATEWAY_PORT=port, PYSPARK_GATEWAY_SECRET=secret)
    try:
        return launch_gateway()
    finally:
        del os.environ["PYSPARK_GATEWAY_PORT"], os.environ["PYSPARK_GATEWAY_SECRET"]


class Guest:
    def __init__(self) -> None:
        self.shell = Shell.instance()
        self.gateway = connect()
        end_with_kernel()
        self.bridge = self.shell.bridge = self.gateway.entry_point
        self.names = kiln_names.ReadyNames(self.gateway, self.shell)
        self.interruptible = False

    def on_signal(self, *_: object) -> None:
        if self.interruptible:
            raise KeyboardInterrupt

    def serve(self) -> None:
        while request := json.loads(self.bridge.nextRequest()):
            self.shell.outcome = {}
            self.shell.java_failure = None
            try:
                try:
                    self.names.refresh()
                    # Each time, since PySpark and cells set their own.
                    signal.signal(signal.SIGINT, self.on_signal)
                    self.interruptible = True
                    if self.bridge.begin(request.get("callSite", "")):
                        self.shell.answer(request)
                finally:
                    self.interruptible = False
            except (Exception, KeyboardInterrupt):
                self.shell.showtraceback()
            self.bridge.finish(json.dumps(self.shell.outcome), self.shell.java_failure)


if __name__ == "__main__":
    # Py4J logs a traceback for an interrupt that comes during a call.
    logging.getLogger().addFilter(lambda record: "py4j" not in record.pathname)
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    # These print a plan and a Java trace for each error in a query, even one that is caught.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        PySparkLogger.getLogger(name).disabled = True
    # Only a fork has the functions that cells define.
    multiprocessing.set_start_method("fork")
    guest = Guest()
    # The notebook's folder, in place of this one's.
    sys.path[0] = os.getcwd()
    guest.serve()
