#!/usr/bin/env bash
# The pre-commit hook. Its `rust` language cannot install from a workspace, so this gets the binary itself.
set -euo pipefail

foretaste=$(bash "$(dirname "${BASH_SOURCE[0]}")/binary.sh")
exec "$foretaste" scan "$@"
