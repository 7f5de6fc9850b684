"""Tests the installed package or, if FORETASTE_BUILD names a folder of cargo's, this source with that build."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

if build := os.environ.get("FORETASTE_BUILD"):
    assembled = tempfile.TemporaryDirectory()
    package = Path(assembled.name, "foretaste")
    shutil.copytree(Path(__file__).parents[1] / "foretaste", package)
    (package / "_native.abi3.so").symlink_to(Path(build, "libforetaste_python.so").resolve(strict=True))
    sys.path.insert(0, assembled.name)
    # Ray's workers and the tests' other child processes must find it too.
    os.environ["PYTHONPATH"] = assembled.name
    os.environ["PATH"] = f"{Path(build).resolve()}{os.pathsep}{os.environ['PATH']}"

home = tempfile.TemporaryDirectory()
os.environ["HOME"] = home.name
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
