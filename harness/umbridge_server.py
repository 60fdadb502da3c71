"""A real UM-Bridge server on loopback: `python umbridge_server.py GAIN`. It prints its port."""

import math
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import umbridge
from aiohttp import web

ONE_AT_A_TIME = threading.Lock()


class Beam(umbridge.Model):
    def get_input_sizes(self, config):
        return [2, 1]

    def get_output_sizes(self, config):
        return [2, 3]

    def supports_evaluate(self):
        return True

    def __call__(self, parameters, config):
        (width, height), (load,) = parameters
        fault = config.get("fault")
        if fault == "raise":
            raise ValueError("diverged")
        if fault == "hang":
            time.sleep(60)
        if fault == "queue":
            with ONE_AT_A_TIME:
                time.sleep(0.8)
        if fault == "exit":
            os._exit(1)
        stress = math.nan if fault == "nan" else float(sys.argv[1]) * load / (width * height**2)
        return [[width * height, stress], [+config.get("mesh", 0), config.get("seed", 0), width]]


class Sum(Beam):
    def get_input_sizes(self, config):
        return [2, config.get("inputs", 3) - 2]

    def get_output_sizes(self, config):
        return [config.get("outputs", 1)]

    def __call__(self, parameters, config):
        return [[float(sys.argv[1]) * sum(map(sum, parameters))] * config.get("outputs", 1)]


@contextmanager
def served(gain):
    argv = [sys.executable, __file__, str(gain)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    run_app = web.run_app
    web.run_app = lambda app, port: run_app(app, sock=listener)  # or it listens on every interface
    umbridge.serve_models([Beam("beam"), Sum("sum")], max_workers=4)
