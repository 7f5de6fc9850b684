"""`foretaste-ray`: scans a data set or a folder of archives on Ray Data, and writes Parquet."""

import argparse
import os
import sys
from importlib.util import find_spec

# As for `foretaste batch`: some row could not be read, or nothing could.
INCOMPLETE = 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="foretaste-ray", description=__doc__)
    parser.add_argument("input", help="a file or a folder, here or at a URL that Arrow can read, such as s3://")
    parser.add_argument("output", help="a new or empty folder for the verdicts")
    parser.add_argument("--format", choices=["parquet", "jsonl", "archives"], help="default: by the files' names")
    parser.add_argument("--column", default="content", help="the column that holds the text (default: content)")
    parser.add_argument("--channel", choices=["rules", "ingest"], help="the channel of rows that name none")
    parser.add_argument("--address", help="a running cluster to join (default: start one on this machine)")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if find_spec("ray") is None:
        print("foretaste-ray: it needs Ray: install the package as foretaste[ray]", file=sys.stderr)
        return INCOMPLETE
    # Ray reads these when it is imported. It would otherwise report its use to its makers.
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if arguments.address is None:
        # Despite its name, this keeps a Ray that is started here on loopback, on any system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    from .job import run

    try:
        totals = run(arguments)
    except (OSError, ValueError) as error:
        print(f"foretaste-ray: {error}", file=sys.stderr)
        return INCOMPLETE
    print(f"{totals.rows} rows: {totals.flagged} flagged, of which {totals.unread} could not be read.")
    return INCOMPLETE if totals.unread else 0
