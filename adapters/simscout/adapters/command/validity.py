"""Text that a good run must show, such as "converged", or must not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from simscout.adapters.command.outputs import output_text
from simscout.adapters.input_files import check_inside_run
from simscout.adapters.processes.output import Output
from simscout.adapters.simulator import RunFailedError
from simscout.problem.errors import SpecError
from simscout.problem.tables import read_table


class _Written(msgspec.Struct):
    pattern: str
    file: str | None = None


@dataclass(frozen=True)
class Check:
    pattern: re.Pattern[str]
    file: str | None
    is_wanted: bool

    def enforce(self, output: Output, folder: Path) -> None:
        where = self.file or "the output"
        try:
            text = output_text(self.file, output, folder)
        except LookupError as error:
            if self.is_wanted or any(folder.glob(where)):
                raise RunFailedError(f"the run is not valid: {where} {error}", output.log) from None
            return
        match = self.pattern.search(text)
        if self.is_wanted and not match:
            cause = f"has nothing that matches '{self.pattern.pattern}'"
        elif match and not self.is_wanted:
            line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            cause = f'says "{line.strip()[:200]}"'
        else:
            return
        raise RunFailedError(f"the run is not valid: {where} {cause}", output.log)


def read_checks(given: object, key: str, *, is_wanted: bool) -> list[Check]:
    checks = []
    entries: Sequence[object] = given if isinstance(given, list) else [given]
    for index, entry in enumerate(entries):
        place = f"{key}[{index}]"
        written = read_table(
            _Written, {"pattern": entry} if isinstance(entry, str) else entry, place
        )
        if written.file is not None:
            check_inside_run(written.file, f"{place}.file")
        try:
            checks.append(Check(re.compile(written.pattern, re.MULTILINE), written.file, is_wanted))
        except re.error as error:
            raise SpecError(
                f"{place}: not a regular expression: {error}. Put \\ before a sign such as * or (."
            ) from None
    return checks
