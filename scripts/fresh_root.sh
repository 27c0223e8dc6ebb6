#!/usr/bin/env bash
# Runs a command in a copy of the last commit, inside a minimal Debian root, to show that ./dev
# installs all that it needs. The root is made by debootstrap unless it exists. Run this as root:
#
#     scripts/fresh_root.sh build/root ./dev demo
#
# DEBIAN_SUITE and DEBIAN_MIRROR go to debootstrap.
set -euo pipefail

if (($# < 2 || EUID != 0)); then
    echo "usage, as root: $0 FOLDER COMMAND..." >&2
    exit 2
fi
root=$(realpath --canonicalize-missing "$1")
shift
stamp=$root/.beck-fresh-root

if [[ ! -e $stamp ]]; then
    if [[ -e $root ]]; then
        echo "$0: $root exists, and is no finished root of this script's" >&2
        exit 2
    fi
    debootstrap --variant=minbase "${DEBIAN_SUITE:-bookworm}" "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
    touch "$stamp"
fi

rm -rf "$root/beck"
git -C "$(dirname "$0")/.." archive --prefix=beck/ HEAD | tar --extract --directory "$root"

# The mounts are private, and end with the command.
# shellcheck disable=SC2016
exec unshare --mount sh -ec '
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount -t devpts -o newinstance,ptmxmode=0666 devpts "$0/dev/pts"
    ln -sf pts/ptmx "$0/dev/ptmx"
    exec chroot "$0" env --ignore-environment --chdir=/beck HOME=/root PATH=/usr/sbin:/usr/bin "$@"
' "$root" "$@"
