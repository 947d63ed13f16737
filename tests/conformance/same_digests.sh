#!/bin/sh
# usage: same_digests.sh STENCL
# The self-test passes on the host back end and on the device, and each digest of the device's is
# one of the host's. A device that does not promise that makes it a skip.
set -eu
if [ "${STENCL_TEST_SAMPLE:-}" = small ]; then
    echo 'skipped: the small sample has a quarter of released_bits in its place'
    exit 77
fi
host=$("$1" selftest --device host)
device=$("$1" selftest --device "${STENCL_DEVICE:-opencl}") || status=$?
printf '%s\n\n%s\n' "$host" "$device"
[ "${status:-0}" -eq 0 ]
case $device in *'does not promise the same bits'*) exit 77 ;; esac

digests=$(printf '%s\n' "$device" | grep ' digest: ')
[ "$(printf '%s\n' "$host" | grep -Fx "$digests")" = "$digests" ]
