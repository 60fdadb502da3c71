"""Keeping the daemons of one run apart from those of all others."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def private_port() -> Iterator[int]:
    """A port for this run's daemons. Runs that share one kill each other's output."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        # Linux lets OOMMF listen on a port that is held like this, and offers it to no one else.
        if sys.platform != "linux":
            holder.close()
        yield port
