"""Parquet through pyarrow. The native module calls these, for Python and for the command alike."""

from __future__ import annotations

from typing import Any

from ._errors import Error


def import_pyarrow(place: str) -> Any:
    try:
        import pyarrow.csv
        import pyarrow.parquet
    except ImportError as error:
        raise Error(f"{place}: a Parquet file needs pyarrow; run pip install 'napgnn[parquet]'") from error
    return pyarrow


def decode(contents: bytes, place: str) -> object:
    """An Arrow C stream of the file's table."""
    arrow = import_pyarrow(place)
    try:
        return arrow.parquet.ParquetFile(arrow.BufferReader(contents)).read().__arrow_c_stream__()
    except (arrow.ArrowException, OSError) as error:
        raise Error(f"{place}: the Parquet file cannot be read: {error}") from error


def encode(csv: bytes, text_columns: set[str], place: str) -> bytes:
    arrow = import_pyarrow(place)
    table = arrow.csv.read_csv(
        arrow.BufferReader(csv),
        # In one block, so that a column's type follows all its values.
        arrow.csv.ReadOptions(block_size=min(len(csv) + 1, 2**31 - 1)),
        arrow.csv.ParseOptions(newlines_in_values=True),
        arrow.csv.ConvertOptions(
            column_types=dict.fromkeys(text_columns, arrow.string()),
            null_values=[""],
            strings_can_be_null=True,
            true_values=["true"],
            false_values=["false"],
        ),
    )
    sink = arrow.BufferOutputStream()
    arrow.parquet.write_table(table, sink)
    return bytes(sink.getvalue())
