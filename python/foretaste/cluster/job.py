"""Describes a job to Ray Data, which shares out the blocks, and does a lost worker's again."""

import argparse
import math
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import ray
from pyarrow import dataset

from .files import Place, choose
from .rows import BLOCK_BYTES, Reader
from .verdicts import judge_archives, judge_texts

ARCHIVES_IN_A_BLOCK = 64

# Ray gives each task one core, and the detector would otherwise start a thread for every core in each.
WORKER_ENVIRONMENT = {"RTEN_NUM_THREADS": "1"}

# Reading is a small part of the work, and with a whole core to itself would keep that core from scanning. Asking for
# other resources than the scanning does also stops Ray from making one task of both, which would scan a file alone.
READER_CORES = 0

# How many scanning cores one reader can keep busy, with room to spare.
CORES_FOR_A_READER = 16


@dataclass(frozen=True)
class Totals:
    rows: int
    flagged: int
    unread: int


def run(arguments: argparse.Namespace) -> Totals:
    source, target = Place.parse(arguments.input), Place.parse(arguments.output)
    paths = source.files()
    if not paths:
        raise ValueError(f"{arguments.input} holds no file")
    if target.files():
        raise ValueError(f"{arguments.output} is not empty, and its rows would be mixed with the new ones")
    chosen, paths = choose(paths, arguments.format)

    # Ray's workers import modules from the folder that a job starts in, which may be one of those being scanned.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty_folder:
        os.chdir(empty_folder)
        connect(arguments.address)
        if chosen == "archives":
            verdicts = verdicts_on_archives(source, paths)
        else:
            verdicts = verdicts_on_texts(Reader(source.system, chosen, arguments.column, arguments.channel), paths)
        verdicts.write_parquet(target.path, filesystem=target.system)
        ray.shutdown()
    return count(target)


def connect(address: str | None) -> None:
    settings = {} if address else {"include_dashboard": False}
    ray.init(address or "local", runtime_env={"env_vars": WORKER_ENVIRONMENT}, **settings)
    # Ray's usual blocks would each take minutes, and most data sets would be too small to share among the workers.
    ray.data.DataContext.get_current().target_max_block_size = BLOCK_BYTES


def verdicts_on_texts(reader: Reader, paths: list[str]) -> "ray.data.Dataset":
    def read(files: pa.Table) -> Iterator[pa.Table]:
        for path in files["item"].to_pylist():
            yield from reader.blocks(path)

    files = ray.data.from_items(paths, override_num_blocks=len(paths))
    # Each reader is a process, and with no cores to ask for, nothing else would limit their number.
    readers = ray.data.TaskPoolStrategy(size=math.ceil(ray.cluster_resources().get("CPU", 1) / CORES_FOR_A_READER))
    rows = files.map_batches(read, batch_size=None, batch_format="pyarrow", num_cpus=READER_CORES, compute=readers)
    return rows.map_batches(judge_texts, batch_size=None, batch_format="pyarrow")


def verdicts_on_archives(source: Place, paths: list[str]) -> "ray.data.Dataset":
    files = ray.data.from_items(paths, override_num_blocks=math.ceil(len(paths) / ARCHIVES_IN_A_BLOCK))
    return files.map_batches(judge_archives, fn_args=[source.system], batch_size=None, batch_format="pyarrow")


def count(target: Place) -> Totals:
    """The totals of what was written, read back from it."""
    if not target.files():
        return Totals(0, 0, 0)
    written = dataset.dataset(target.path, filesystem=target.system)
    flagged, unread = (written.count_rows(rows) for rows in (dataset.field("flagged"), ~dataset.field("complete")))
    return Totals(written.count_rows(), flagged, unread)
