"""The rows that a job writes: one for each row or archive that it was given, whatever becomes of that."""

import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

import foretaste

STRING, INTEGER, SCORE = pa.string(), pa.int64(), pa.float32()

PASSAGE = {"start": INTEGER, "end": INTEGER, "score": SCORE, "reason": STRING, "text": STRING}
FINDING = {"kind": STRING, "severity": STRING, "id": STRING, "decoded": STRING}
PLACE_IN_FILE = {"path": STRING, "line": INTEGER, "column": INTEGER, "score": SCORE, "reason": STRING, "text": STRING}
OUTCOME = {"source": STRING, "flagged": pa.bool_(), "complete": pa.bool_(), "error": STRING}

OF_TEXTS = pa.schema(
    {
        **OUTCOME,
        "row": INTEGER,
        "id": STRING,
        "score": SCORE,
        "findings": pa.list_(pa.struct({**FINDING, **PASSAGE, "disguise": STRING})),
        "suspects": pa.list_(pa.struct(PASSAGE)),
    }
)
OF_ARCHIVES = pa.schema({**OUTCOME, "findings": pa.list_(pa.struct({**FINDING, **PLACE_IN_FILE, "effect": STRING}))})


def unread(error: object) -> dict[str, Any]:
    """What cannot be read is flagged, so that a reader who looks at nothing else does not take it for clean."""
    return {"flagged": True, "complete": False, "error": str(error), "score": 1.0, "findings": [], "suspects": []}


def judge_texts(rows: pa.Table) -> pa.Table:
    verdicts = []
    for row in rows.to_pylist():
        verdicts.append({**row, **(unread(row["error"]) if row["error"] else judge_text(row))})
    return pa.Table.from_pylist(verdicts, OF_TEXTS)


def judge_text(row: dict[str, Any]) -> dict[str, Any]:
    try:
        verdict = foretaste.scan(row["content"].decode("utf-8", "surrogatepass"), row["channel"])
    except (foretaste.UnreadError, ValueError) as error:
        return unread(error)
    return {**asdict(verdict), "flagged": verdict.flagged, "complete": True}


def judge_archives(paths: pa.Table, system: fs.FileSystem) -> pa.Table:
    verdicts = [{"source": path, **judge_archive(path, system)} for path in paths["item"].to_pylist()]
    return pa.Table.from_pylist(verdicts, OF_ARCHIVES)


def judge_archive(path: str, system: fs.FileSystem) -> dict[str, Any]:
    """The scanner reads from disk. A copy in a folder of its own also keeps it from importing its neighbours."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(path).name)
            with system.open_input_stream(path, compression=None) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            report = foretaste.scan_path(copy)
    except OSError as error:
        return unread(error)
    error_text = "; ".join(f"{file.path}: {file.reason}" for file in report.unread) or None
    return {**asdict(report), "flagged": report.flagged, "complete": not report.unread, "error": error_text}
