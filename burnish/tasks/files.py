"""Read a data file into records, with every value kept as the text that was typed."""

import csv
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from burnish.documents import reading
from burnish.errors import BadInput

SEPARATORS = (",", "\t", ";", "|")
HEADER_WITHIN = 20
"""A header may follow this many lines of titles and notes."""
MAX_CELL = 2**23


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]
    records: list[tuple[str, dict[str, Any]]]
    """Each with its place, such as `tickets.csv:12`."""
    delimited: bool = False


def fold(name: str) -> str:
    """Column names match whatever their letter case and spacing."""
    return " ".join(name.replace("_", " ").casefold().split())


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def read_table(
    path: Path,
    encoding: str = "utf-8-sig",
    columns: Sequence[str] | None = None,
    wanted: Collection[str] = (),
) -> Table:
    """`wanted` are folded column names, by which the header is told from titles above it."""
    with reading(path):
        match path.suffix.lower():
            case ".csv" | ".tsv" | ".txt":
                table = _delimited(path, encoding, columns, wanted)
            case ".json" | ".jsonl" | ".ndjson":
                table = _of_records(path, list(_json(path, encoding)))
            case ".parquet":
                table = _of_records(path, list(_parquet(path)))
            case _:
                raise BadInput(f"{path}: data should be .csv, .tsv, .json, .jsonl or .parquet")
    if not table.records:
        raise BadInput(f"{path}: holds no rows")
    return table


def _of_records(path: Path, records: list[tuple[str, Any]]) -> Table:
    for place, record in records:
        if not isinstance(record, dict):
            raise BadInput(f"{place}: should be an object with named fields")
    return Table(path, list({key: 0 for _, record in records for key in record}), records)


def _lines(
    path: Path, encoding: str, separator: str, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it starts."""
    csv.field_size_limit(MAX_CELL)
    with path.open(encoding=encoding, newline="") as file:
        spaced = separator != "\t"
        reader = csv.reader(file, delimiter=separator, strict=strict, skipinitialspace=spaced)
        start = 1
        try:
            for cells in reader:
                if _filled(cells):
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise BadInput(
                f"{path}:{start}: cannot be read ({error}); a cell that starts with a quote must "
                'end with one, and a quote inside it is written ""'
            ) from None


def _layout(
    path: Path, encoding: str, columns: Sequence[str] | None, wanted: Collection[str]
) -> tuple[str, int]:
    """The separator and first line that fit best: wanted names, then a full and regular row."""
    options: dict[tuple[str, int], tuple[int, ...]] = {(",", 1): ()}
    for separator in SEPARATORS:
        top = list(islice(_lines(path, encoding, separator, strict=False), HEADER_WITHIN))
        for n, (line, cells) in enumerate(top):
            alike = sum(len(other) == len(cells) for _, other in top[n:])
            named = len(cells) == len(columns) if columns else len({*map(fold, cells)} & {*wanted})
            options[separator, line] = (named, _filled(cells) > 1, alike, -line, len(cells))
    return max(options, key=options.__getitem__)


def _delimited(
    path: Path, encoding: str, columns: Sequence[str] | None, wanted: Collection[str]
) -> Table:
    separator, first = _layout(path, encoding, columns, wanted)
    lines = _lines(path, encoding, separator, strict=True)
    rows = (row for row in lines if columns or row[0] >= first)
    header = list(columns or (cell.strip() for cell in next(rows, (0, []))[1]))
    while header and not header[-1]:
        header.pop()
    names = [name or f"column{n}" for n, name in enumerate(header, 1)]
    records = []
    for line, cells in rows:
        if _filled(cells[len(names) :]):
            raise BadInput(
                f"{path}:{line}: this row has {len(cells)} fields and the header has {len(names)}; "
                f"put quotes around a value that holds {separator!r}"
            )
        if [cell.strip() for cell in cells[: len(header)]] != header:  # Joined files repeat it.
            records.append((f"{path}:{line}", dict(zip(names, cells, strict=False))))
    return Table(path, names, records, delimited=True)


def _json(path: Path, encoding: str) -> Iterator[tuple[str, Any]]:
    """An array, an object that holds one array of records, or one object after another."""
    text = path.read_text(encoding)
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    values, start, end, line = [], 0, 0, 1
    while True:
        while text[end : end + 1].isspace():
            end += 1
        if end == len(text):
            break
        start, line = end, line + text.count("\n", start, end)
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadInput(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
        values.append((f"{path}:{line}", value))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict):
        held = {k: v for k, v in whole.items() if v and isinstance(v, list) and type(v[0]) is dict}
        if len(held) > 1:
            raise BadInput(f"{path}: holds records under {', '.join(held)}; keep one list a file")
        whole = next(iter(held.values()), None)
    yield from _numbered(path, whole) if isinstance(whole, list) else values


def _parquet(path: Path) -> Iterator[tuple[str, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            return _numbered(path, pyarrow.parquet.ParquetFile(file).read().to_pylist())
    except pyarrow.ArrowException as error:
        raise BadInput(f"{path}: not a readable Parquet file: {error}") from None


def _numbered(path: Path, records: list[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{path}: record {n}", record) for n, record in enumerate(records, 1))
