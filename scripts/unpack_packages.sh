#!/usr/bin/env bash
# Usage: unpack_packages.sh [--root-for ARCHITECTURE] FOLDER PACKAGE...
#
# Unpacks Debian packages into a new folder, unless it holds them already. With --root-for they are
# that architecture's, and come with all that they depend on, as a cross compiler's --sysroot needs.
# apt checks them as usual, but keeps lists of its own, so this needs no root and changes no system.
set -euo pipefail

architecture=$(dpkg --print-architecture)
fetch=(download)
if [[ ${1:-} == --root-for ]] && (($# > 1)); then
    architecture=$2
    fetch=(install --download-only --no-install-recommends --yes)
    shift 2
fi
if (($# < 2)); then
    echo "Usage: $0 [--root-for ARCHITECTURE] FOLDER PACKAGE..." >&2
    exit 2
fi
folder=$(realpath --canonicalize-missing "$1")
shift
stamp=$folder/.unpacked
wanted="$architecture ${fetch[0]} $*"
if [[ -e $folder ]]; then
    if [[ ! -f $stamp ]]; then
        echo "$0: $folder exists, and is not this script's" >&2
        exit 2
    fi
    [[ $(<"$stamp") != "$wanted" ]] || exit 0
    rm -rf "$folder"
fi

echo "unpacking into $folder: $*" >&2
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir -p "$state"/{lists,archives}/partial "$folder"
touch "$state/status" "$stamp"
((EUID != 0)) || chown _apt "$state/archives/partial" # as whom it downloads
apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
"${apt[@]}" update || echo "some package lists are missing" >&2
cd "$state/archives/partial"
"${apt[@]}" "${fetch[@]}" "$@"
find "$state/archives" -name '*.deb' -print0 | xargs -0 -I{} dpkg-deb --extract {} "$folder"

# An absolute link would lead out of the folder.
find "$folder" -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln --symbolic --force --no-dereference --relative "$folder$(readlink "$link")" "$link"
done
echo "$wanted" >"$stamp"
