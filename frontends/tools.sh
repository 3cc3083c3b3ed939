# Sourced by the scripts in this folder: installs their tools, and runs real clients apart from the user's own.
# shellcheck shell=bash

cache=${CARRY_FRONTENDS_DIR:-/var/tmp/carry-frontends-$(id -u)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$0: $*" >&2
  exit 1
}

# A download may break off.
persist() {
  "$@" || "$@" || "$@"
}

# from_conda SPEC: installs a package from conda-forge once, and sets `prefix` to its folder.
from_conda() {
  prefix=$cache/${1/=/-}
  mkdir -p "$cache"
  [ -O "$cache" ] || fail "$cache belongs to another user; set CARRY_FRONTENDS_DIR to a folder of your own"
  [ ! -e "$prefix/installed" ] || return 0
  command -v micromamba >/dev/null || fail "needs micromamba, to install $1"
  create() { rm -rf "$prefix" && micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1"; }
  persist create "$1"
  touch "$prefix/installed"
}

install_tools() {
  if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2213 ? 1 : 0)' 2>/dev/null; then
    from_conda nodejs=24
    PATH=$prefix/bin:$PATH
  fi
  PATH=$PWD/node_modules/.bin:$PATH
  if ! cmp -s package-lock.json node_modules/.installed; then
    persist npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
    # The one install script that is needed: it puts Claude Code's program in place.
    node node_modules/@anthropic-ai/claude-code/install.cjs
    cp package-lock.json node_modules/.installed
  fi
}

# sealed [NAME=VALUE]... COMMAND...: a scratch home and an empty environment. Where the system allows it, loopback is
# also the only network, and all that the command starts ends with it.
sealed() {
  local seal=(unshare --net --pid --fork --kill-child --mount-proc)
  [ "$(id -u)" = 0 ] || seal+=(--map-root-user)
  # shellcheck disable=SC2016
  seal+=(sh -c 'PATH=$PATH:/usr/sbin:/sbin; if command -v ip >/dev/null; then ip link set lo up; fi; "$@"' sh)
  "${seal[@]}" true 2>/dev/null || seal=(env)
  mkdir -p "$scratch/home" "$scratch/tmp"
  "${seal[@]}" env -i HOME="$scratch/home" TMPDIR="$scratch/tmp" LANG=C.UTF-8 \
    PATH="$PWD/node_modules/.bin:$(dirname "$(command -v node)"):/usr/bin:/bin" "$@" </dev/null
}
