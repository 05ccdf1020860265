#!/usr/bin/env bash
# Runs its arguments with CASELESS_FOLDER on a new exFAT disk. It needs FUSE and a loop device.
set -euo pipefail
folder=$(mktemp -d)
mkdir "$folder/disk"
truncate --size 64M "$folder/image"
/usr/sbin/mkfs.exfat "$folder/image" > /dev/null
device=$(${AS_ROOT:-} /usr/sbin/losetup --find --show "$folder/image")
trap '${AS_ROOT:-} umount "$folder/disk" || true; ${AS_ROOT:-} /usr/sbin/losetup --detach "$device"; rm -r "$folder"' EXIT
${AS_ROOT:-} /usr/sbin/mount.exfat-fuse -o "uid=$(id -u),gid=$(id -g)" "$device" "$folder/disk"
CASELESS_FOLDER="$folder/disk" "$@"
