"""The main loop of a host process: one line of JSON each way, for each run.

It is apart from hosts.py so that the process, which runs the user's code, imports little.
"""

import faulthandler
import io
import json
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]

STANDARD_STREAMS = "-"
"""In place of the number of the socket on which requests come."""


class CannotLoadError(Exception):
    """The host can serve no run. The text is for the user."""


def serve(load: Callable[..., Callable[[Any], Message]]) -> None:
    """Call `load` with the host's arguments, then answer requests with what it returns."""
    faulthandler.enable()
    *arguments, descriptor = sys.argv[1:]
    del sys.argv[1:]
    home = Path.cwd()
    requests, replies = _channel(descriptor)
    with requests, replies:

        def send(reply: Message) -> None:
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()

        try:
            answer = load(*arguments)
        except CannotLoadError as error:
            send({"broken": str(error)})
            requests.read()
            return
        send({})
        for line in requests:
            folder, request = json.loads(line)
            os.chdir(folder)
            reply = answer(request)
            if sys.platform == "win32":  # which cannot delete a process's working directory
                os.chdir(home)
            send(reply)


def _channel(descriptor: str) -> tuple[IO[bytes], IO[bytes]]:
    if descriptor != STANDARD_STREAMS:
        with socket.socket(fileno=int(descriptor)) as channel:
            channel.set_inheritable(False)
            return channel.makefile("rb"), channel.makefile("wb")
    # The user's code gets no input, and prints to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    for stream in sys.stdout, sys.stderr:
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return requests, replies
