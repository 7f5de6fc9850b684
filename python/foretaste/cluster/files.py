"""Finds the files of a job, on any file system that Arrow knows."""

from dataclasses import dataclass
from pathlib import Path

from pyarrow import fs

TABLE_ENDINGS = {
    "parquet": (".parquet",),
    "jsonl": (".jsonl", ".ndjson", ".jsonl.gz", ".jsonl.zst", ".jsonl.bz2"),
}


@dataclass(frozen=True)
class Place:
    """A file or a folder."""

    system: fs.FileSystem
    path: str

    @staticmethod
    def parse(name: str) -> "Place":
        if "://" in name:
            return Place(*fs.FileSystem.from_uri(name))
        return Place(fs.LocalFileSystem(), Path(name).resolve().as_posix())

    def files(self) -> list[str]:
        """This file, or all those under this folder."""
        if self.system.get_file_info(self.path).is_file:
            return [self.path]
        entries = self.system.get_file_info(fs.FileSelector(self.path, recursive=True, allow_not_found=True))
        return sorted(entry.path for entry in entries if entry.is_file)


def choose(paths: list[str], wanted: str | None) -> tuple[str, list[str]]:
    """The format of `paths`, and those of them that hold data. A mixture is refused, so that none goes unread."""
    # Spark and others leave marks such as `_SUCCESS` beside their tables.
    data = [path for path in paths if not Path(path).name.startswith(("_", "."))]
    formats = {wanted} if wanted else {format_of(path) for path in data}
    if len(formats) != 1 or not data:
        raise ValueError("the input must hold files of one format: Parquet, JSON Lines or archives; see --format")
    chosen = formats.pop()
    return chosen, paths if chosen == "archives" else data


def format_of(path: str) -> str:
    for name, endings in TABLE_ENDINGS.items():
        if path.lower().endswith(endings):
            return name
    return "archives"
