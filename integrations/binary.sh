#!/usr/bin/env bash
# Prints the path of a foretaste for this checkout: its release's binary if it has one, or else one built with cargo.
# Usage: binary.sh [URL-OF-THE-REPOSITORY [TAG]]. Both default to what git knows of this checkout.
set -euo pipefail

# Cargo obeys the .cargo folder of the working directory, which must not be the scanned project's.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
target=${CARGO_TARGET_DIR:-$PWD/target}

# A hook inherits variables that point git at the scanned project, whose remote and tags must not choose the binary.
own_git() {
  env -u GIT_INDEX_FILE -u GIT_WORK_TREE -u GIT_COMMON_DIR -u GIT_OBJECT_DIRECTORY git --git-dir=.git "$@" 2>/dev/null
}

platform() {
  case "$(uname -s) $(uname -m)" in
  "Linux x86_64") echo x86_64-unknown-linux-gnu ;;
  "Linux aarch64") echo aarch64-unknown-linux-gnu ;;
  "Darwin arm64") echo aarch64-apple-darwin ;;
  MINGW*x86_64 | MSYS*x86_64) echo x86_64-pc-windows-msvc ;;
  *) echo unknown ;;
  esac
}

# Unpacks the release's archive into $target/$name. The folder appears only once it is whole and its binary runs.
download() {
  local address=${repository%.git}/releases/download/$tag/$name.tar.gz expected actual
  curl --fail --silent --location --max-time 300 --output "$scratch/archive" "$address" || return
  expected=$(curl --fail --silent --location --max-time 60 "$address.sha256") || return
  actual=$(openssl dgst -sha256 -r "$scratch/archive") || return
  if [[ ${expected%% *} != "${actual%% *}" ]]; then
    echo "foretaste: $address does not match its checksum" >&2
    exit 2
  fi
  tar xzf - -C "$scratch" <"$scratch/archive" && "$scratch/$name/foretaste" --version >/dev/null 2>&1 &&
    mv "$scratch/$name" "$target/"
}

repository=${1:-$(own_git config remote.origin.url || true)}
tag=${2:-$(own_git describe --tags --exact-match --match 'v*.*.*' || true)}
mkdir -p "$target"
target=$(cd "$target" && pwd)
if [[ $repository == http* && $tag =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  name=foretaste-${tag#v}-$(platform)
  scratch=$(mktemp -d "$target/download.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  # Once a build exists, the release has been asked for and had nothing that runs here.
  if [[ -d $target/$name ]] || { [[ ! -e $target/release/foretaste ]] && download; }; then
    echo "$target/$name/foretaste"
    exit
  fi
fi

cargo build --quiet --release --locked --package foretaste-cli --target-dir "$target" >&2
echo "$target/release/foretaste"
