"""How far a study has come, while it runs."""

import sys
import time

from simscout.cli.shared.terminal import say, say_in_place
from simscout.cli.shared.wording import headline
from simscout.client import Study

_LOG_SECONDS = 10


class ProgressLine:
    """Rewritten in place on a terminal. In a log, a new line now and then."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._is_live = sys.stderr.isatty()
        self._shown = ""
        self._due = 0.0

    def update(self) -> None:
        if time.monotonic() < self._due:
            return
        progress = self._study.progress()
        line = f"{progress.name}  {headline(progress)}"
        if line == self._shown or not (self._is_live or progress.simulations):
            return
        self._shown = line
        if self._is_live:
            say_in_place(line)
        else:
            say(line)
            self._due = time.monotonic() + _LOG_SECONDS

    def close(self) -> None:
        if self._is_live:
            say_in_place("")
