#!/bin/sh
# usage: under_oclgrind.sh OCLGRIND CONFORMANCE [ARGUMENTS]
# Oclgrind exits with 0 whatever it finds, so its log decides.
set -eu
oclgrind=$1
conformance=$2
shift 2

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
STENCL_CACHE_DIR='' "$oclgrind" --check-api --data-races --uninitialized --max-errors 10 \
    --log "$log" "$conformance" opencl:name=oclgrind --small "$@" || status=$?
if [ -s "$log" ]; then
    cat "$log"
    exit 1
fi
exit "$status"
