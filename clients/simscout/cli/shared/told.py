"""Results as scripts write them: JSON, and NAME=VALUE words."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from simscout.adapters.command.printed import read_quantities
from simscout.adapters.command.quantities import Quantity, QuantityReader
from simscout.client.leased import measured, name_of
from simscout.problem.errors import SpecError
from simscout.problem.flattening import as_numbers
from simscout.problem.problem import Problem
from simscout.problem.study_file import naming
from simscout.problem.tables import read_table
from simscout.problem.trial import Ending, Outcome

_GAP = re.compile(r"\s*")
Id = Annotated[int, msgspec.Meta(ge=1, le=2**53)]


class Told(msgspec.Struct):
    """What `ask` printed about a trial or a run, or at least its id, and what became of it."""

    trial: Id | None = None
    metrics: dict[str, Any] = {}
    used: dict[str, Any] = {}
    failed: str | None = None
    log: str = ""
    run: Id | None = None
    study: str | None = None
    lease: str = ""
    parameters: Any = None
    inputs: Any = None
    corners: Any = None
    corner: Any = None
    benches: Any = None
    bench: Any = None
    fidelity: Any = None
    replicates: Any = None
    replicate: Any = None
    seed: Any = None

    @property
    def id(self) -> int:
        """Of what was leased."""
        return self.run or self.trial or 0

    @property
    def name(self) -> str:
        return name_of(self.id)

    def check_result(self, words: Sequence[str]) -> None:
        """Refuse what is wrong in any study. `words` are more metrics, as NAME=VALUE."""
        if self.failed is not None and (self.metrics or words):
            raise SpecError(
                f"{self.name}: it has both metrics and a failure. If one corner or "
                "measurement failed, tell null for its metrics and leave the failure out."
            )
        if self.failed is None and not (self.metrics or words):
            raise SpecError(
                f"{self.name}: there is nothing to tell. Add words such as gain=20.1, or "
                '"metrics" to its JSON, or --fail REASON.'
            )
        # A category such as "01" must stay text, so these are taken as they are.
        if any(isinstance(value, list | dict) for value in self.used.values()):
            raise SpecError(f"{self.name}: used: give one value for each parameter.")

    def outcome(self, problem: Problem, words: Sequence[str] = ()) -> Outcome:
        """Text is read as a program's output is, with the study's units."""
        if self.failed is not None:
            return Outcome(Ending.FAILED, reason=self.failed, log=self.log)
        names = *problem.scope.measured, *problem.scope.run_metrics
        wanted = {name.lower(): problem.unit_key(name) for name in names}
        reader = QuantityReader(problem, wanted)
        with naming(self.name):
            found = _read_metrics(self.metrics, reader) | _read_words(words, reader)
        plain = measured({name: x.value for name, x in found.items()}, self.used)
        return replace(plain, log=self.log, units={n: x.unit for n, x in found.items() if x.unit})


def read_told(content: bytes) -> tuple[list[Told], bool]:
    """The results in an object, an array or a series of them, and whether it was one object."""
    try:
        # As json.loads does it. Windows PowerShell's `>` writes UTF-16.
        documents = list(_documents(content.decode(json.detect_encoding(content))))
    except UnicodeDecodeError:
        raise SpecError("it is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SpecError(f"it is not valid JSON: {error}.") from None
    if not documents:
        raise SpecError("it is empty. Give what `simscout ask` printed, or a trial's number.")
    entries = [x for one in documents for x in (one if isinstance(one, list) else [one])]
    told = [read_table(Told, entry, f"result {n}") for n, entry in enumerate(entries, 1)]
    for number, entry in enumerate(told, 1):
        if not entry.id:
            raise SpecError(f'result {number}: it has no "trial" or "run". Add what `ask` printed.')
    return told, len(documents) == 1 and isinstance(documents[0], dict)


def _documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder()
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        document, position = decoder.raw_decode(text, gap.end())
        yield document


def _read_words(words: Iterable[str], reader: QuantityReader) -> dict[str, Quantity]:
    metrics: dict[str, Quantity] = {}
    for word in words:
        name, _, written = (part.strip() for part in word.partition("="))
        found = read_quantities([word], reader)
        if list(found) != [name] or name in metrics or re.search(r"[\r\n]", written):
            raise SpecError(f'"{word}": write each metric once, as in gain=20.1.')
        metrics[name] = _unambiguous(found[name], written, name)
    return metrics


def _read_metrics(
    values: Mapping[str, Any], reader: QuantityReader, prefix: str = ""
) -> dict[str, Quantity]:
    metrics: dict[str, Quantity] = {}
    for own, value in values.items():
        name = prefix + own
        if isinstance(value, list):  # MATLAB writes [] for nothing, and R writes [1] for 1
            listed = as_numbers(value) if len(value) > 1 else None
            if not listed and (len(value) > 1 or any(isinstance(x, list) for x in value)):
                raise SpecError(
                    f"metrics.{name}: it is an array, and no flat list of numbers. Tell each "
                    "value under a name."
                )
            value = listed or (value[0] if value else None)
        if isinstance(value, dict):
            metrics |= _read_metrics(value, reader, f"{name}.")
        elif isinstance(value, str):  # shell and Tcl scripts quote their numbers
            quantity = reader.read(name, value, may_have_remark=False)
            metrics[name] = _unambiguous(quantity, value, f"metrics.{name}")
        else:
            metrics[name] = Quantity(value)
    return metrics


def _unambiguous(quantity: Quantity, written: str, place: str) -> Quantity:
    if quantity.error:
        raise SpecError(f"it {quantity.error}.")
    if quantity.value is None and any(map(str.isdigit, written)):
        raise SpecError(f'{place}: "{written}" is not one number. Write it like 1234.5.')
    return quantity
