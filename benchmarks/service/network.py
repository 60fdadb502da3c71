"""A loopback proxy between workers and servers, which can lose replies or all traffic."""

import contextlib
import itertools
import select
import socket
import threading
import time


class Network:
    """It deals connections out to the servers in turn."""

    def __init__(self, ports):
        self._ports = itertools.cycle(ports)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._lost = ()
        threading.Thread(target=self._accept, daemon=True).start()

    def lose(self, seconds, *directions):
        """Swallow "requests" or "replies" in silence, then reset the connections that lost any."""
        self._lost = directions
        time.sleep(seconds)
        self._lost = ()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], next(self._ports)
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, worker, port):
        is_damaged = False
        with (
            contextlib.suppress(OSError),
            worker,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            routes = {worker: (server, "requests"), server: (worker, "replies")}
            for end in routes:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self._lost or not is_damaged:
                for source in select.select(list(routes), [], [], 0.1)[0]:
                    target, direction = routes[source]
                    if not (data := source.recv(65536)):
                        return
                    if direction in self._lost:
                        is_damaged = True
                    elif self._lost or not is_damaged:
                        target.sendall(data)
