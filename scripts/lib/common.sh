# Sourced by every script: strict mode, the project's folders, and messages.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/costack
COSTACK_PEERS=$(realpath -m "${COSTACK_PEERS:-$cache/peers}")
export COSTACK_PEERS

# The peers would otherwise call out for updates, plugins and cloud credentials.
export PULUMI_SKIP_UPDATE_CHECK=true PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true
export AWS_EC2_METADATA_DISABLED=true CHECKPOINT_DISABLE=1

say() { printf '\n== %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# build PRESET [TARGET...]: configures the preset and builds the targets, or everything.
build() {
  local preset=$1
  shift
  say "Building ${*:-everything} ($preset)"
  (cd "$root" && cmake --preset "$preset" --log-level=WARNING >/dev/null &&
    cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}")
}

# run_ctest FOLDER ARGUMENT...: runs the tests of a build folder, and keeps the output in its ctest.log.
run_ctest() {
  say "Testing $1"
  ctest --test-dir "$root/$1" --output-log "$root/$1/ctest.log" --output-on-failure --no-tests=error \
    --parallel "$(nproc)" "${@:2}"
}
