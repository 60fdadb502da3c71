"""What every use of a study starts from: its name, its problem and the way to its server."""

from collections.abc import Sequence
from typing import Any

from simscout.client.link import Link
from simscout.problem.progress import Progress
from simscout.v1 import service_pb2 as api
from simscout.wire.trials import decode_progress


class Handle:
    def __init__(self, link: Link, progress: Progress, changes: Sequence[str]) -> None:
        self.name = progress.name
        self.problem = progress.problem
        """As it was when this client joined, or last read the study's progress."""
        self.changes = list(changes)
        """What joining or revising changed, a line each."""
        self.link = link

    def progress(self) -> Progress:
        return self._call_for_progress("GetStudy")

    def _call_for_progress(self, rpc: str, **fields: Any) -> Progress:
        request = getattr(api, f"{rpc}Request")(study=self.name, **fields)
        progress = decode_progress(self.link.call(rpc, request).study)
        self.problem = progress.problem
        return progress
