"""The curve that a signal is to come near."""

from simscout.adapters.input_files import InputFiles
from simscout.adapters.user_text import read_script
from simscout.adapters.waveforms.tables import is_number, read_columns
from simscout.problem.cells import Cells
from simscout.problem.errors import SpecError
from simscout.problem.study_file import naming
from simscout.problem.tables import read_number


def read_target(given: object, key: str, files: InputFiles) -> list[tuple[float, float]]:
    """From a CSV with two columns of numbers, or from a list of pairs."""
    if isinstance(given, str):
        text = read_script(files.add(given, key), key)
        with naming(f"{key}: {given}"):
            cells = Cells(read_columns(text).even())
            columns = [
                cells.metric(index)
                for index, name in enumerate(cells.sheet.header)
                if name and any(is_number(row[index]) for _, row in cells.sheet.rows)
            ]
        given = [list(row) for row in zip(*columns, strict=True) if None not in row]
    pairs = given if isinstance(given, list) else []
    if not pairs or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise SpecError(
            f'{key}: give a CSV with two columns of numbers, or pairs: [["1k", 0], ["10k", -20]].'
        )
    return [(float(read_number(x, key)), float(read_number(y, key))) for x, y in pairs]
