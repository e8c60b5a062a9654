"""Parquet, in and out of `fgner tag`. It needs pyarrow, which the ray extra brings."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..corpora.sources import Source
from ..errors import InputError

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise InputError("Parquet needs pyarrow: pip install pyarrow") from None

_ROWS_AT_ONCE = 1000
_ENTITY = {
    "start": pa.int64(),
    "end": pa.int64(),
    "text": pa.string(),
    "label": pa.string(),
    "confidence": pa.float64(),
}
_SCHEMA = pa.schema(
    {"document": pa.string(), "text": pa.string(), "entities": pa.list_(pa.struct(_ENTITY))}
)


def parquet_rows(source: Source) -> Iterator[dict[str, Any]]:
    """As JSON would hold them: dates and the like become text, and NaN null."""
    try:
        with source.open_raw() as raw:
            for batch in pq.ParquetFile(raw).iter_batches(_ROWS_AT_ONCE):
                text = json.dumps(batch.to_pylist(), default=str)
                yield from json.loads(text, parse_constant=lambda _: None)
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{source.name}: cannot be read as Parquet: {cause}") from None


def write_parquet(batches: Iterable[list[dict[str, Any]]], path: Path) -> None:
    with pq.ParquetWriter(path, _SCHEMA) as writer:
        for rows in batches:
            writer.write_table(pa.Table.from_pylist(rows, _SCHEMA))
