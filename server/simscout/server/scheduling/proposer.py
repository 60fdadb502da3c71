"""A proposer process. It runs the jobs that the server sends on stdin, and exits with the server.

Pickles pass only through its private socket, and are never stored.
"""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading

Message = tuple[list[str], bytes]


def main() -> None:
    os.nice(5)  # on a busy host, answering workers comes first
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not end up among the replies
    messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(messages,), daemon=True).start()
    while True:
        libraries, job = messages.get()
        try:
            try:
                _import_libraries(libraries)
            finally:
                replies.write(b"." if job else b"")  # tells the pool that the imports are done
                replies.flush()
            reply = pickle.dumps((pickle.loads(job)() if job else None, ""))
        except Exception as error:
            reply = pickle.dumps((None, f"{type(error).__name__}: {error}"))
        if job:
            replies.write(len(reply).to_bytes(8) + reply)
            replies.flush()


def _import_libraries(libraries: list[str]) -> None:
    """Garbage collection is off meanwhile: it takes a fifth of the time, and modules stay alive."""
    for library in libraries:
        if library not in sys.modules:
            gc.disable()
            try:
                importlib.import_module(library)
            finally:
                gc.freeze()
                gc.enable()


def _read_jobs(messages: "queue.SimpleQueue[Message]") -> None:
    """Runs in its own thread, so that the process exits on end of file even during a job."""
    try:
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
