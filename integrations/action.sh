#!/usr/bin/env bash
# The GitHub Action. action.yml passes its inputs in the environment, so none is parsed as shell.
set -euo pipefail

foretaste=${INPUT_BINARY:-$(bash "$(dirname "${BASH_SOURCE[0]}")/binary.sh" "${ACTION_REPOSITORY:-}" "${ACTION_REF:-}")}
arguments=(--format github)
if [[ $INPUT_ALL == true ]]; then
  arguments+=(--all)
fi
arguments+=("--fail-on=${INPUT_FAIL_ON:-low}")
while read -r glob; do
  if [[ -n $glob ]]; then
    arguments+=("--exclude=$glob")
  fi
done <<<"${INPUT_EXCLUDE:-}"

fetch_commit() {
  git cat-file -e "$1^{commit}" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$1"
}

cd "$INPUT_PATH"
if [[ -n $BASE ]]; then
  if ! fetch_commit "$BASE"; then
    echo "::error title=foretaste::The base revision could not be fetched. Check out with fetch-depth: 0."
    exit 2
  fi
  if [[ $INPUT_CHANGED_ONLY == true ]]; then
    arguments+=(--since "$BASE")
  fi
fi

# A pull request must not excuse itself, so its own copy of the allow list is never read. After a comment or another
# workflow there is no base, and what is checked out may be a pull request. The commit that the workflow itself comes
# from is the default branch's then, and the pushed one after a push.
trusted=${BASE:-${GITHUB_SHA:-}}
allow=$(mktemp)
trap 'rm -f "$allow"' EXIT
if [[ -z $trusted ]] || ! fetch_commit "$trusted"; then
  echo "::warning title=foretaste::No allow list is used, because the workflow's own commit could not be fetched."
elif git cat-file blob "$trusted:$INPUT_ALLOW_FILE" >"$allow" 2>/dev/null; then
  arguments+=(--allow "$allow")
fi

# Paths are shown from the top of the repository, which is where annotations start.
folder=$PWD
cd "$(git rev-parse --show-toplevel)"
"$foretaste" scan "${arguments[@]}" -- "$folder"
