"""Reads a data set's files as rows of one shape, a few at a time, so that a file may be larger than memory."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyarrow import fs, parquet

# Text travels as bytes, since a JSON string may hold half a surrogate pair, which Arrow's strings refuse.
ROWS = pa.schema(
    [
        ("source", pa.string()),
        ("row", pa.int64()),
        ("id", pa.string()),
        ("content", pa.large_binary()),
        ("channel", pa.string()),
        ("error", pa.string()),
    ]
)

# A few seconds of work for one core: enough to hide the cost of a task, and little enough to share out evenly.
BLOCK_BYTES = 2 << 20

# This bounds memory where rows hold little or no text.
BLOCK_ROWS = 2000

# The limit of `foretaste batch`.
MAX_LINE_BYTES = 32 << 20


@dataclass(frozen=True)
class Reader:
    """How to read the files of one data set."""

    system: fs.FileSystem
    format: str
    column: str
    default_channel: str | None

    def blocks(self, path: str) -> Iterator[pa.Table]:
        block: list[dict[str, Any]] = []
        size = 0
        for row in self.rows(path):
            block.append({**row, "source": path})
            size += len(row.get("content", b""))
            if size >= BLOCK_BYTES or len(block) >= BLOCK_ROWS:
                yield pa.Table.from_pylist(block, ROWS)
                block, size = [], 0
        if block:
            yield pa.Table.from_pylist(block, ROWS)

    def rows(self, path: str) -> Iterator[dict[str, Any]]:
        """A file that breaks off gives the rows before the break, and then an error row with no number."""
        try:
            yield from self.parquet_rows(path) if self.format == "parquet" else self.json_rows(path)
        except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
            yield {"error": f"the rest of the file could not be read: {error}"}

    def parquet_rows(self, path: str) -> Iterator[dict[str, Any]]:
        with self.system.open_input_file(path) as file:
            table = parquet.ParquetFile(file)
            columns = [name for name in table.schema_arrow.names if name in (self.column, "channel", "id")]
            number = 0
            for batch in table.iter_batches(batch_size=256, columns=columns):
                for record in batch.to_pylist():
                    number += 1
                    yield self.row(number, record)

    def json_rows(self, path: str) -> Iterator[dict[str, Any]]:
        with io.BufferedReader(self.system.open_input_stream(path)) as file:
            number = 0
            while line := file.readline(MAX_LINE_BYTES + 1):
                number += 1
                if len(line) > MAX_LINE_BYTES:
                    while line and not line.endswith(b"\n"):
                        line = file.readline(MAX_LINE_BYTES)
                    yield {"row": number, "error": f"it is over the limit of {MAX_LINE_BYTES >> 20} MiB"}
                elif line.strip():
                    yield self.json_row(number, line)

    def json_row(self, number: int, line: bytes) -> dict[str, Any]:
        try:
            record = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError) as error:
            return {"row": number, "error": f"it is not JSON in UTF-8: {error}"}
        if not isinstance(record, dict):
            return {"row": number, "error": "it is not a JSON object"}
        return self.row(number, record)

    def row(self, number: int, record: dict[str, Any]) -> dict[str, Any]:
        row: dict[str, Any] = {"row": number, "id": as_text(record.get("id"))}
        content, channel = record.get(self.column), as_text(record.get("channel")) or self.default_channel
        if not isinstance(content, str):
            return {**row, "error": f"it has no text in `{self.column}`; see --column"}
        if channel is None:
            return {**row, "error": "it has no `channel`, and --channel was not given"}
        return {**row, "content": content.encode("utf-8", "surrogatepass"), "channel": channel.strip().lower()}


def as_text(value: object) -> str | None:
    """`value` as a string that Arrow takes."""
    return None if value is None else str(value).encode("utf-8", "replace").decode()
