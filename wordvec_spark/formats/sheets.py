"""Tables as people and spreadsheets save them: any common separator, titles, comments, gaps."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from wordvec_spark.formats import text
from wordvec_spark.formats.text import Source

_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200
_MAX_TITLE_ROWS = 20
_MAX_FULL_TITLE_ROWS = 3
_COMMENT = re.compile(r"#( |#|$)")


class Field(NamedTuple):
    """A column that a reader wants, and the other headings that it goes by."""

    name: str
    aliases: str = ""
    required: bool = True
    is_prose: bool = False

    def find(self, headings: list[str]) -> int | None:
        wanted = (heading_key(name) for name in (self.name, *self.aliases.split()))
        return next((headings.index(key) for key in wanted if key in headings), None)


class Row(NamedTuple):
    line: int
    cells: list[str]


class _Layout(NamedTuple):
    separator: str
    quoting: bool
    first_line: int
    positions: list[int | None]
    width: int


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def read_sheet(
    source: Source, fields: Sequence[Field], needs_header: bool = False, extra_columns: bool = False
) -> Iterator[Row]:
    """The cells of `fields` in each row, stripped. Without a header, columns go by position.

    `extra_columns` lets such a file be wider than `fields`, and passes all its cells on.
    """
    text.require_text(source, text.opening(source))
    csv.field_size_limit(text.MAX_RECORD_BYTES)
    lines = text.lines(source)
    sample = list(islice(lines, _SAMPLE_LINES))
    layout = _by_header(sample, fields)
    if not layout and needs_header and any(line.strip() for line in sample):
        first = next(line for line in sample if line.strip()).strip()
        source.fail(
            1,
            f"no column is headed {fields[0].name!r}; the file begins {first[:80]!r}. "
            f"Set {source.setting('text_column')}.",
        )
    layout = layout or _by_position(source, sample, fields, extra_columns)
    body = islice(chain(sample, lines), layout.first_line - 1, None)
    reader = _reader(body, layout.separator, layout.quoting)
    while True:
        line = layout.first_line + reader.line_num
        try:
            cells = next(reader, None)
        except csv.Error as error:
            source.bad_record(line, f"a quotation mark is out of place or never closed ({error}).")
            continue
        if cells is None:
            return
        if not _is_data(cells) and not (needs_header and any(cells)):
            continue
        if any(cell.strip() for cell in cells[layout.width :]):
            source.bad_record(
                line,
                f"{len(cells)} cells where {layout.width} are expected. "
                f"Put quotation marks around text that holds {layout.separator!r}.",
            )
            continue
        yield Row(
            line,
            [
                "" if at is None or at >= len(cells) else cells[at].strip()
                for at in layout.positions
            ],
        )


def read_word_list(source: Source) -> Iterator[Row]:
    """One word or term a line. Lines that start with `;` or `# ` are comments."""
    text.require_text(source, text.opening(source))
    for number, line in enumerate(text.lines(source), 1):
        term = line.strip().rstrip(",;\t")
        if term and not term.startswith(";") and not _COMMENT.match(term):
            quoted = len(term) > 2 and term[0] == term[-1] == '"'
            yield Row(number, [term[1:-1] if quoted else term])


def _reader(lines: Iterable[str], separator: str, quoting: bool) -> Any:
    style: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    # Spaces after a closing quote are a common slip, and harmless.
    padded = re.compile(f'(?<=[^"]") +(?=[{re.escape(separator)}\r\n]|$)')
    tidy = (padded.sub("", line) if '" ' in line[-4:] else line for line in lines)
    return csv.reader(tidy, delimiter=separator, quoting=style, skipinitialspace=True, strict=True)


def _is_data(cells: list[str]) -> bool:
    return any(cell.strip() for cell in cells) and not _COMMENT.match(cells[0])


def _parse_sample(sample: list[str], separator: str) -> tuple[list[Row], bool]:
    """The sample's rows, and whether quotation marks are syntax: in plain TSV they are text."""
    rows: list[Row] = []
    quoting = separator != "\t" or any(
        re.search(r'(^|\t)"([^"\t]|"")*("(\t|\r?$)|\r?$)', line) for line in sample
    )
    while True:
        reader = _reader(sample, separator, quoting)
        try:
            line = 1
            for cells in reader:
                rows.append(Row(line, cells))
                line = reader.line_num + 1
        except csv.Error:
            sample_ends_in_quote = reader.line_num == _SAMPLE_LINES
            if separator == "\t" and quoting and not sample_ends_in_quote:
                rows, quoting = [], False
                continue
        return rows, quoting


def _by_header(sample: list[str], fields: Sequence[Field]) -> _Layout | None:
    best = None
    for separator in _SEPARATORS:
        rows, quoting = _parse_sample(sample, separator)
        full_rows = 0
        for line, cells in islice((row for row in rows if any(row.cells)), _MAX_TITLE_ROWS):
            # After this many rows of data, `word, meaning` is an entry and no header.
            if len(fields) > 1 and full_rows > _MAX_FULL_TITLE_ROWS:
                break
            full_rows += _is_data(cells) and sum(map(bool, cells)) > 1
            headings = [heading_key(cell) for cell in cells]
            positions = [field.find(headings) for field in fields]
            if all(
                at is not None or not f.required for at, f in zip(positions, fields, strict=True)
            ):
                after = line + 1 + sum(cell.count("\n") for cell in cells)
                if best is None or len(cells) > best.width:
                    best = _Layout(separator, quoting, after, positions, len(cells))
                break
    if best and best.width == 1:  # With one column, a comma is text.
        return best._replace(separator="\0", quoting=_parse_sample(sample, ",")[1])
    return best


def _by_position(
    source: Source, sample: list[str], fields: Sequence[Field], extra_columns: bool
) -> _Layout:
    """Choose the separator that gives the most rows the right number of cells."""
    needed = sum(field.required for field in fields)
    parsed = {separator: _parse_sample(sample, separator) for separator in _SEPARATORS + " "}
    widths = {
        separator: {row.line: _width(row.cells) for row in rows if _is_data(row.cells)}
        for separator, (rows, _) in parsed.items()
    }

    def fit(separator: str) -> int:
        may_be_wider = extra_columns or separator == "\t"  # Tabs are never prose.
        return sum(w >= needed if may_be_wider else w == needed for w in widths[separator].values())

    def preference(separator: str) -> tuple[int, int]:
        # Of two that fit, the one that comes first in a row: the rest may be prose.
        return fit(separator), -sum(len(row.cells[0]) for row in parsed[separator][0] if row.cells)

    separator = max(_SEPARATORS if any(map(fit, _SEPARATORS)) else parsed, key=preference)
    usual = Counter(widths[separator].values()).most_common(1)
    full = [
        row.cells
        for row in parsed[separator][0]
        if len(row.cells) >= needed and row.cells[needed - 1]
    ]
    spaces = [sum(cells[at].strip().count(" ") for cells in full) for at in (0, needed - 1)]
    looks_reversed = fields[needed - 1].is_prose and spaces[0] > spaces[1] + len(full)
    if usual and (
        looks_reversed or not fit(separator) or (usual[0][0] > needed and not extra_columns)
    ):
        names = ", ".join(field.name for field in fields if field.required)
        source.fail(
            next(iter(widths[separator])),
            f"cannot tell which columns hold {names}. Add a header row with those names.",
        )
    first = next((line for line, width in widths[separator].items() if width >= needed), 1)
    positions = [at if field.required else None for at, field in enumerate(fields)]
    if extra_columns:
        positions = list(range(max(widths[separator].values(), default=needed)))
    return _Layout(
        separator,
        parsed[separator][1],
        first,
        positions,
        len(positions) if extra_columns else needed,
    )


def _width(cells: list[str]) -> int:
    return max(at + 1 for at, cell in enumerate(cells) if cell.strip())
