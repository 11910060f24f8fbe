"""A table from a text, Excel or Parquet file, with every cell as text."""

import csv
import io
import warnings
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs.coded import NUMBER
from gchgnn.graphs.processes import batches
from gchgnn.io import columns
from gchgnn.io.cells import as_objects, text_array
from gchgnn.io.files import File
from gchgnn.io.lines import text_blocks, text_lines

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_ROWS = 1 << 14  # held as Python objects at a time
_TOP = 60  # the rows that show the separator and the header
_COMMENTS = ("# ", "% ")
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of stripped texts under their headers, without titles and empty rows."""

    file: File
    columns: dict[str, pa.Array]  # [rows] each
    lines: np.ndarray  # [rows], counted from 1 in the file
    header: Row | None = None  # None if the names were not taken from a row
    titled: bool = False  # whether rows above the header were passed over

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, cause: str, row: int | np.integer | None = None) -> InputError:
        return self.file.error(cause, None if row is None else int(self.lines[row]))

    def warn(self, finding: str) -> None:
        warnings.warn(f"{self.file.path}: {finding}", DataWarning, stacklevel=2)

    def given(self, named: str | None, hint: str | None, flag: str) -> str | None:
        """The column that the user named, which must exist, or else the one that a model remembers, if it does."""
        if named is None:
            return columns.find_column(self.names, hint) if hint else None
        if found := columns.find_column(self.names, named):
            return found
        raise self.error(f"there is no column {named!r} ({flag}). The columns are {columns.listed(self.names)}.")

    def only(self, candidates: Sequence[str], part: str, flag: str) -> str | None:
        """The one candidate for a part, or None if there is none."""
        if len(candidates) > 1:
            raise self.error(f"{columns.listed(candidates)} could each be the {part} column. Name one with {flag}.")
        return next(iter(candidates), None)

    def lacks(self, part: str, flag: str) -> InputError:
        return self.error(
            f"none of the columns {columns.listed(self.names)} is clearly the {part} column. "
            f"Name it with {flag}, and add a header row if there is none."
        )

    def without_header(self) -> "Sheet":
        """The sheet whose first row is what was taken for the header."""
        if self.header is None:
            return self
        if self.titled:
            self.warn(f"there is no header, and the text above line {self.header[0]} is passed over as a title.")
        line, first = self.header
        cells = [pa.concat_arrays([text_array([a]), b]) for a, b in zip(first, self.columns.values(), strict=True)]
        named = {numbered(place): column for place, column in enumerate(cells)}
        return replace(self, columns=named, lines=np.r_[line, self.lines], header=None)


def read_sheet(file: File) -> Sheet:
    """The table in a file, whose suffix tells Excel and Parquet from delimited text."""
    if file.suffix in (".parquet", ".pq"):
        return _read_parquet(file)
    if file.suffix in (".xlsx", ".xlsm"):
        return _read_excel(file)
    if file.suffix in (".xls", ".ods"):
        raise file.error("this kind of spreadsheet is not read. Save it as .xlsx or CSV.")
    return _read_delimited(file)


def numbered(place: int) -> str:
    """The name of a column that has no header."""
    return f"column {place + 1}"


def _read_delimited(file: File) -> Sheet:
    """The file is read several times, so that its text is never one Python string."""
    head = list(islice(filter(str.strip, io.StringIO(next(text_blocks(file), "")[: 1 << 20])), _TOP))
    separator = _separator(head)

    def lines() -> Iterator[str]:
        if separator != " ":
            return text_lines(file)
        return ("" if line.startswith(_COMMENTS) else " ".join(line.split()) for line in text_lines(file))

    rows = _split(file, lines(), separator)
    top = list(islice(rows, _TOP))
    at = _header_place(file, top)
    line, header = top[at]
    body = _split_regular(islice(lines(), line, None), separator, line, len(header))
    return _assemble(file, top[: at + 1], *(body or _transposed(file, header, chain(top[at + 1 :], rows))))


def _separator(lines: list[str]) -> str:
    """The mark that cuts most lines into the same number of cells."""

    def agreement(mark: str) -> int:
        widths = Counter(len(next(csv.reader([line.strip("\n ")[:10_000]], delimiter=mark))) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    if 2 * agreement(best) >= len(lines):
        return best
    # Below a header of one word, a space or a comma is part of a cell.
    if any(columns.matching(line.split(), columns.SMILES) == [line.strip()] for line in lines):
        return "\t"
    return " " if agreement(" ") > max(agreement(best), len(lines) / 2) else best


def _split(file: File, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    # Strictly, since a quote that is never closed would swallow the rows below it.
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(f"a quote is not closed, or text follows the closing one ({error}).", line) from None


def _split_regular(
    lines: Iterable[str], separator: str, above: int, width: int
) -> tuple[list[pa.Array], np.ndarray] | None:
    """The columns of the `lines` below line `above`, at Arrow's speed, if each is one row of `width` cells."""
    body = bytearray()
    for batch in batches(lines, _ROWS):
        body += ("\n".join(batch) + "\n").encode()
    while body.endswith(b"\n\n"):
        body.pop()
    count = body.count(b"\n")
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    cells = table.columns
    del body, table  # with one column replaced at a time, the text is held at most twice
    for place in range(width):
        cells[place] = pa.chunked_array(map(pc.utf8_trim_whitespace, cells[place].chunks), pa.large_string())
        cells[place] = cells[place].combine_chunks()
    # Arrow leaves the quotes on a cell that is padded.
    if len(cells[0]) != count or any(pc.any(pc.starts_with(column, '"')).as_py() for column in cells):
        return None
    filled = np.flatnonzero(np.any([pc.binary_length(column).to_numpy() > 0 for column in cells], axis=0))
    return cells if len(filled) == count else [column.take(filled) for column in cells], filled + above + 1


def _transposed(file: File, header: list[str], rows: Iterable[Row]) -> tuple[list[pa.Array], np.ndarray]:
    width, named = len(header), _extent(header)

    def checked(line: int, cells: list[str]) -> Row:
        if len(cells) < named or any(cells[width:]):
            fix = "Quote a cell that holds the separator" if len(cells) > width else "Complete the row or remove it"
            raise file.error(f"the row has {len(cells)} cell(s), but the header has {named}. {fix}.", line)
        return line, cells

    return as_columns(starmap(checked, rows), width)


def as_columns(rows: Iterable[Row], width: int) -> tuple[list[pa.Array], np.ndarray]:
    """The first `width` columns, with "" where a row is shorter, and the rows' lines."""
    parts: list[list[pa.Array]] = [[text_array([])] for _ in range(width)]
    lines = array("q")
    for batch in batches(rows, _ROWS):
        lines.extend(line for line, _ in batch)
        for at, part in enumerate(parts):
            part.append(text_array([cells[at] if at < len(cells) else "" for _, cells in batch]))
    return [pa.concat_arrays(parts.pop(0)) for _ in range(width)], np.array(lines)


def _extent(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _header_place(file: File, top: list[Row]) -> int:
    """The first row that is as full as most, unless it names no known column and another row does."""
    if not top:
        raise file.error("the file is empty.")
    rows = [cells for _, cells in top]
    usual = sorted(map(_extent, rows))[len(rows) // 2]
    full = next(place for place, cells in enumerate(rows) if _extent(cells) >= usual)
    known = [
        len(columns.matching(cells, columns.KNOWN)) + len(columns.matching(cells, columns.SMILES)) for cells in rows
    ]
    # One known word may be a value or part of a title; two, or "smiles", make a header.
    best = int(np.argmax(known))
    if known[best] > 1 and (not known[full] or (best < full and known[best] > known[full]) or usual <= 2):
        return best
    comment = [cells[0].startswith(_COMMENTS) for cells in rows]
    return next((place for place in range(full, len(rows)) if known[place] or not comment[place]), full)


def _assemble(file: File, top: list[Row], cells: list[pa.Array], lines: np.ndarray) -> Sheet:
    """The sheet whose header is the last row of `top`."""
    line, header = top[-1]
    kept = [place for place, name in enumerate(header) if name or pc.any(pc.not_equal(cells[place], "")).as_py()]
    header, cells = [header[place] for place in kept], [cells[place] for place in kept]
    titled = any(not row[0].startswith(("#", "%")) for _, row in top[:-1])
    if all(map(NUMBER.fullmatch, header)):
        unnamed = {numbered(place): column for place, column in enumerate(cells)}
        return Sheet(file, unnamed, lines, (line, header), titled).without_header()
    names = [name or f"unnamed {place + 1}" for place, name in zip(kept, header, strict=True)]
    sheet = Sheet(file, _by_name(file, names, cells, line), lines, (line, header), titled)
    again = np.all([as_objects(pc.equal(column, name)) for name, column in zip(header, cells, strict=True)], axis=0)
    if again.any() and columns.matching(header, columns.KNOWN):
        raise sheet.error("the header stands here again. Remove it, or keep one table in each file.", again.argmax())
    last = [cell for cell in cells[0][-2:].to_pylist() if columns.matching([cell], "(grand )?totals?|sum")]
    if len(last) == 1 and last[0] == cells[0][-1].as_py():
        sheet.warn(f"line {lines[-1]}, {last[0]!r}, is read as data. If it sums up the others, remove it.")
    return sheet


def _by_name(file: File, names: list[str], cells: Iterable[pa.Array], line: int | None) -> dict[str, pa.Array]:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise file.error(f"the header names more than one column {columns.listed(twice)}. Rename one.", line)
    return dict(zip(names, cells, strict=True))


def _read_excel(file: File) -> Sheet:
    try:
        import openpyxl
    except ImportError:
        raise file.error("reading Excel files needs openpyxl. Install it with: pip install openpyxl") from None
    content = io.BytesIO(file.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which play no part here
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            pages = {page.title: _page_rows(page) for page in book.worksheets if page.sheet_state == "visible"}
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise file.error(f"not an .xlsx file, or one that is damaged ({error}).") from None
    titles = [title for title, rows in pages.items() if rows]
    rows = pages[titles[0]] if titles else []
    at = _header_place(file, rows[:_TOP])
    width = max(len(cells) for _, cells in rows)
    for _, cells in rows:
        cells += [""] * (width - len(cells))
    sheet = _assemble(file, rows[: at + 1], *_transposed(file, rows[at][1], rows[at + 1 :]))
    if titles[1:]:
        sheet.warn(f"only the sheet {titles[0]!r} is read, not {columns.listed(titles[1:])}.")
    return sheet


def _page_rows(page: Any) -> list[Row]:
    page.reset_dimensions()  # some programs declare too few rows
    rows = ([_cell_text(value) for value in values] for values in page.iter_rows(values_only=True))
    return [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _read_parquet(file: File) -> Sheet:
    from pyarrow import parquet  # slow to import

    try:
        table = parquet.ParquetFile(pa.BufferReader(file.read())).read()
    except (pa.ArrowException, OSError) as error:
        raise file.error(f"not a Parquet file, or one that is damaged ({error}).") from None
    names = [name.strip() or f"unnamed {place + 1}" for place, name in enumerate(table.column_names)]
    return Sheet(file, _by_name(file, names, map(_column_texts, table.columns), None), np.arange(1, len(table) + 1))


def _column_texts(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if not pa.types.is_boolean(column.type):  # Arrow would write "true", where CSV and Excel give "True"
        with suppress(pa.ArrowException):
            return pc.utf8_trim_whitespace(column.cast(pa.large_string()).combine_chunks().fill_null(""))
    return text_array([_cell_text(value) for value in column.to_pylist()])
