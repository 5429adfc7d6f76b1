# Sourced after common.sh: installs what is missing, from Debian, conda-forge and the Go module proxy.

# What builds the library and fetches a provider.
library_packages=(
  ca-certificates ccache clang-19 cmake libboost1.81-dev libcli11-dev libcrypt-dev libfmt-dev libmpfr-dev
  libnghttp2-dev libprotobuf-dev libre2-dev libsqlite3-dev libssl-dev libutf8proc-dev libyaml-dev lld-19 make
  ninja-build protobuf-compiler zlib1g-dev
)

# With the tests too. g++-12 is the compiler whose refusal they check, and procps ends what Pulumi leaves running.
build_packages=(
  "${library_packages[@]}" catch2 g++-12 git graphviz libgrpc++-dev librange-v3-dev librapidcheck-dev procps python3
)

install_debian() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get, so these Debian packages or their equivalents must be present: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# install_conda FOLDER SPEC...: makes FOLDER afresh as an environment of these conda-forge packages.
install_conda() {
  local folder=$1 conda
  shift
  conda=$(type -P micromamba || type -P mamba || type -P conda) ||
    die "installing $* from conda-forge needs micromamba, mamba or conda on PATH." \
      "See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  rm -rf "$folder"
  "$conda" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
}

# provide PATH PINS COMMAND...: runs COMMAND to make PATH under $COSTACK_PEERS, unless it was made from the same PINS.
provide() {
  local product=$COSTACK_PEERS/$1 stamp=$COSTACK_PEERS/stamps/${1//\//-} pins="$2 ${*:3}"
  mkdir -p "${product%/*}" "${stamp%/*}"
  (
    flock 9
    if [[ ! -e $product || ! -e $stamp || $(<"$stamp") != "$pins" ]]; then
      say "Making $product"
      rm -f "$stamp"
      "$3" "$product" "${@:4}" 9>&-
      printf '%s\n' "$pins" >"$stamp"
    fi
  ) 9>"$stamp.lock"
}

# A hash of the named files' contents, for use as pins.
digest() { cat "$@" | sha256sum | cut -d ' ' -f 1; }

# at_least MINIMUM COMMAND...: whether COMMAND runs and prints a version of MINIMUM or later.
at_least() {
  local version
  version=$("${@:2}" 2>/dev/null) && [[ $version =~ [0-9]+(\.[0-9]+)+ ]] &&
    printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet
}

# use_conda_tool SPEC: puts conda-forge's build of a tool first on PATH.
use_conda_tool() {
  local folder=tools/${1%%=*}
  provide "$folder" "" install_conda "$1"
  PATH=$COSTACK_PEERS/$folder/bin:$PATH
}

install_node_sdk() {
  mkdir -p "$1"
  cp "$root"/bench/node/package{,-lock}.json "$1"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier >&2)
}

# Provides Pulumi's SDK for Node.js. That needs Node.js 22, and Debian 12 has 18.
use_node_sdk() {
  use_conda_tool nodejs=22
  provide bench/node "$(digest "$root/bench/node/package-lock.json")" install_node_sdk
}

# go_in FOLDER ARGUMENT...: runs a Go that is new enough for the module in FOLDER of the checkout.
go_in() (
  cd "$root/$1"
  if ! at_least "$(sed -n 's/^go //p' go.mod)" env GOTOOLCHAIN=local go version; then
    use_conda_tool go-nocgo=1.26
    # If conda-forge lags behind the patch release in go.mod, Go fetches that one itself.
    export GOTOOLCHAIN=auto
    unset GOROOT
  fi
  GOWORK=off GOFLAGS=-buildvcs=false go "${@:2}"
)
