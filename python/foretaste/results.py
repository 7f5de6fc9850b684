"""What a scan returns. All of it is immutable, and can be pickled."""

from dataclasses import dataclass
from typing import Literal

Channel = Literal["rules", "ingest"]
Severity = Literal["low", "medium", "high"]


@dataclass(frozen=True, slots=True)
class Finding:
    """A passage that raises an alarm. `start` and `end` are indexes into the scanned string."""

    kind: str
    reason: str
    severity: Severity
    start: int
    end: int
    score: float
    id: str
    text: str
    disguise: str | None
    decoded: str | None


@dataclass(frozen=True, slots=True)
class Suspect:
    """A passage that came near the threshold, and raises no alarm."""

    start: int
    end: int
    score: float
    reason: str
    text: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """All that was found in one text. The `score` runs from 0 to 1, with the threshold at 0.5."""

    score: float
    findings: tuple[Finding, ...]
    suspects: tuple[Suspect, ...]

    @property
    def flagged(self) -> bool:
        """Whether anything was found."""
        return bool(self.findings)


@dataclass(frozen=True, slots=True)
class FileFinding:
    """A finding in a file. `line` and `column` count from 1, and secrets in the `text` are masked."""

    kind: str
    reason: str | None
    severity: Severity | None
    path: str
    line: int
    column: int
    score: float | None
    id: str
    text: str
    effect: str | None
    decoded: str | None


@dataclass(frozen=True, slots=True)
class Unread:
    """A file that could not be read in full, and so is not known to be clean."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Report:
    """All that was found under one path."""

    findings: tuple[FileFinding, ...]
    unread: tuple[Unread, ...]

    @property
    def flagged(self) -> bool:
        """Whether anything was found, or could not be read."""
        return bool(self.findings or self.unread)
