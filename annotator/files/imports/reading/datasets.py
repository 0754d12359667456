"""Parquet, SPSS and Stata. Their libraries are large, so each is loaded when it is needed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.files import limits
from annotator.files.imports.reading.records import Record, as_table
from annotator.files.imports.reading.table import FileTable, Options
from annotator.files.imports.reading.workbook import as_shown
from ml.refusal import Refusal

PARQUET = re.compile(rb"PAR1")
SPSS = re.compile(rb"\$FL[23]")
STATA = re.compile(rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00")
PARQUET_BATCH = 200


def read_parquet(path: Path, options: Options) -> FileTable:
    return as_table("Parquet", _parquet_records(path, options), options)


def _parquet_records(path: Path, options: Options) -> Iterator[Record]:
    import pyarrow
    from pyarrow import parquet

    limit = limits.unpacked_limit(path.stat().st_size, options.is_part)
    try:
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            about = file.metadata
            limits.check_columns(about.num_columns)
            if about.num_rows > limits.ROWS and not options.is_part:
                raise limits.too_many_rows()
            if sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)) > limit:
                raise limits.unpacks_too_far(limit)
            number = size = 0
            for batch in file.iter_batches(PARQUET_BATCH, use_threads=False):
                # A value that is stored once may stand in every row, past the stated size.
                if (size := size + batch.nbytes) > limit:
                    raise limits.unpacks_too_far(limit)
                for record in batch.to_pylist():
                    yield (number := number + 1), _plain(record)
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        raise limits.damaged_file(error) from None


def read_statistics_file(path: Path, is_spss: bool, options: Options) -> FileTable:
    """With the label of each value that has one, in place of its code."""
    import pyreadstat

    read, name = (pyreadstat.read_sav, "SPSS") if is_spss else (pyreadstat.read_dta, "Stata")
    reading: dict[str, Any] = {"encoding": options.encoding or None, "output_format": "dict"}
    try:
        _, about = read(path, metadataonly=True, **reading)
        _check_extent(about)
        most = min(limits.ROWS, limits.SHEET_CELLS // (about.number_columns or 1))
        columns, about = read(path, row_limit=most + 1, **reading)  # the count may be unstated
        _check_extent(about)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise Refusal(
            f"The {name} file cannot be read ({error}). Save it again, or name its encoding."
        ) from None
    labels = [about.variable_value_labels.get(column, {}) for column in columns]
    cells = (
        [label.get(value, value) for label, value in zip(labels, row, strict=True)]
        for row in zip(*columns.values(), strict=True)
    )
    records = (_plain(dict(zip(columns, row, strict=True))) for row in cells)
    return as_table(f"a file of {name}, with its value labels", enumerate(records, 1), options)


def _check_extent(about: Any) -> None:
    """The library loads the file whole."""
    limits.check_columns(about.number_columns)
    limits.check_cells(about.number_rows or 0, about.number_columns)
    if (about.number_rows or 0) > limits.ROWS:
        raise limits.too_many_rows()


def _plain(value: Any) -> Any:
    """With only the types that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value != value else as_shown(value)  # NaN is a missing value
