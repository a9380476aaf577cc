"""Ports that stay free until their server has started.

Jupyter picks one that is free just now. When ten seats start together, about one time in ten two get the same.
"""

import socket

from jupyter_client.connect import LocalPortCache


def reserve_port(ip: str = "127.0.0.1") -> int:
    """A port that has just hung up is given to no one for a minute, but can still be asked for by number."""
    with socket.create_server((ip, 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])


class ReservedPorts(LocalPortCache):
    """Jupyter takes kernels' ports from this, once `instance` has been called."""

    def find_available_port(self, ip: str) -> int:
        return reserve_port(ip)
