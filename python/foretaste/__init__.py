"""Finds hidden text, rogue rules and prompt injection in text bound for an agent.

Read tool results, pages and mail on the channel "ingest", and instructions that the agent will obey on "rules".
"""

import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._native import UnreadError
from .results import Channel, FileFinding, Finding, Report, Suspect, Unread, Verdict

__all__ = [
    "Channel",
    "FileFinding",
    "Finding",
    "Report",
    "Suspect",
    "Unread",
    "UnreadError",
    "Verdict",
    "redact",
    "scan",
    "scan_many",
    "scan_path",
]


def scan(text: str, channel: Channel = "ingest") -> Verdict:
    """Reads all of `text`, or raises `UnreadError`."""
    return _verdict(_native.scan(text, channel))


def scan_many(texts: Iterable[str], channel: Channel = "ingest") -> list[Verdict]:
    """Reads each of `texts`, on all cores. Raises `UnreadError`, with its index, if one cannot be read."""
    if isinstance(texts, str):
        raise TypeError("scan_many takes several texts; use scan for one")
    return [_verdict(fields) for fields in _native.scan_many(list(texts), channel)]


def redact(text: str, channel: Channel = "ingest") -> str:
    """Returns `text` with a marker in place of each flagged passage, or raises `UnreadError`."""
    return _native.redact(text, channel)


def scan_path(path: str | os.PathLike[str], *, all_files: bool = False) -> Report:
    """Scans a project, a file or an archive as `foretaste scan` does. `all_files` is its `--all`."""
    fields = _native.scan_path(path, all_files)
    findings = tuple(FileFinding(**finding) for finding in fields["findings"])
    return Report(findings, tuple(Unread(**unread) for unread in fields["unread"]))


def _verdict(fields: dict[str, Any]) -> Verdict:
    findings = tuple(Finding(**finding) for finding in fields["findings"])
    return Verdict(fields["score"], findings, tuple(Suspect(**suspect) for suspect in fields["suspects"]))
