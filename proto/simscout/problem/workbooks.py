"""Finding the table in an Excel or OpenDocument workbook."""

import io
from collections.abc import Collection

from python_calamine import CalamineError, CalamineWorkbook, CellError

from simscout.problem.errors import SpecError, choices
from simscout.problem.sheet import HEADERS_TRIED, Sheet, count_named, fold, sheet_of


def find_in_workbook(content: bytes, names: Collection[str], wanted: str | None) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [title for title in book.sheet_names if fold(wanted or title) == fold(title)]
        found = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        grids = {
            title: sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for title, sheet in found.items()
        }
    except CalamineError as error:
        raise SpecError(f"it is no workbook ({error}). Save it again as xlsx or CSV.") from None
    if not grids:
        raise SpecError(f'it has no sheet "{wanted}". {choices(wanted or "", book.sheet_names)}')
    headers = {}
    for title, grid in grids.items():
        tops = [Sheet(list(map(_text, row)), [], "") for row in grid[:HEADERS_TRIED]]
        merits = [(count_named(top, names), sum(map(bool, top.header))) for top in tops] or [(0, 0)]
        best = max(merits, key=lambda merit: (merit[0], merit[1] > 1))
        headers[title] = best[0], merits.index(best)
    most = max(named for named, _ in headers.values())
    title, *others = (title for title, (named, _) in headers.items() if named == most)
    if most and others:
        raise SpecError(
            f"these sheets all have the columns: {', '.join([title, *others])}. Choose one "
            "(--sheet), or save it as a file of its own."
        )
    start = headers[title][1]
    rows = enumerate((list(map(_text, row)) for row in grids[title][start:]), start + 1)
    return sheet_of(rows, "")


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else str(cell).strip()
    text = repr(cell).removesuffix(".0")
    # So that the number 1.234 cannot be taken for typed text, where it may mean 1234.
    return f"{text}0" if text[-4:-3] == "." else text
