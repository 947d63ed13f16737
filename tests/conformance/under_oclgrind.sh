#!/bin/sh
# usage: under_oclgrind.sh OCLGRIND PROGRAM [ARGUMENTS]
# Oclgrind exits with 0 whatever it finds, so its log decides.
set -eu
oclgrind=$1
shift

# Oclgrind 21.10 cannot run what LLVM 14 makes of inlined or optimised code.
unoptimised='-cl-opt-disable -Dalways_inline= -Drestrict='

# The arguments have chosen a sample already.
unset STENCL_TEST_SAMPLE

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
STENCL_CACHE_DIR='' STENCL_DEVICE=opencl:name=oclgrind "$oclgrind" --check-api --data-races \
    --build-options "$unoptimised" --max-errors 10 --log "$log" "$@" || status=$?
if [ -s "$log" ]; then
    cat "$log"
    exit 1
fi
exit "$status"
